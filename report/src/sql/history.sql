-- Each message, beside the next one about the same prediction. Only the offset gives their order,
-- because a removal has the same timestamp as the message before it. All of them share a partition.
CREATE TABLE history AS
SELECT
  hash(predictionKey) AS prediction, "offset", stop, isRemoval, saidAt, dueAt,
  -- Some trains have no number, or the placeholder 000. Then only the prediction tells them apart.
  CASE WHEN vehicleId NOT IN ('', '000') THEN hash(vehicleId) ELSE prediction END AS vehicle,
  lead(saidAt) OVER stream AS nextSaidAt,
  lead(dueAt) OVER stream AS nextDueAt
FROM chosen_messages
WINDOW stream AS (PARTITION BY prediction ORDER BY "offset");
