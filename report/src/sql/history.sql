-- Each message, beside the next one about the same prediction. Only the offset gives their order,
-- because a removal has the same timestamp as the message before it. All of them share a partition.
CREATE TABLE history AS
SELECT
  hash(predictionKey) AS prediction, "partition", "offset", stop, isRemoval, saidAt, dueAt,
  -- Only the prediction tells apart trains that have no number.
  CASE WHEN hasNumber THEN hash(vehicleId) ELSE prediction END AS vehicle,
  -- Times this close are of one call. Without a number, a prediction passes straight to the train behind.
  CASE WHEN hasNumber THEN 900 ELSE 90 END AS sameCallSec,
  lead(saidAt) OVER stream AS nextSaidAt,
  lead(dueAt) OVER stream AS nextDueAt
FROM chosen_messages
WINDOW stream AS (PARTITION BY prediction ORDER BY "offset");
