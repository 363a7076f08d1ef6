-- The archive's predictions, with their times as seconds since 1970.
-- A value that Headway did not write has no predictionKey, and is left out.
CREATE VIEW messages AS
SELECT
  predictionKey, "partition", "offset", lineId, direction, naptanId, vehicleId, stationName, destinationName,
  currentLocation IS NOT DISTINCT FROM 'Simulated' AS isSimulated,
  operationType IS NOT DISTINCT FROM 2 AS isRemoval,
  coalesce(vehicleId, '') NOT IN ('', '000') AS hasNumber, -- The tube's 000 is a placeholder.
  -- A removal keeps the timestamp of the prediction that it removes. Its own time is removedAt.
  epoch_us(coalesce(removedAt, "timestamp", messageTime)) // 1000000 AS saidAt,
  epoch_us(expectedArrival) // 1000000 AS dueAt
FROM read_parquet(getvariable('files'), hive_partitioning = false)
-- A prediction's history reaches a little way outside the period that is asked for.
WHERE predictionKey IS NOT NULL AND saidAt BETWEEN getvariable('from') - 3600 AND getvariable('to') + 3600;

CREATE VIEW chosen_messages AS
SELECT *, hash(lineId, direction, naptanId) AS stop -- Numbers are much quicker to sort than texts.
FROM messages
WHERE dueAt IS NOT NULL AND (getvariable('line') = '' OR lower(lineId) = lower(getvariable('line')));
