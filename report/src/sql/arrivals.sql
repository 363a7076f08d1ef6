-- TfL never says that a bus has come, so we look at how the predictions of each call at a stop ended.
CREATE TABLE calls AS
WITH last_messages AS (
  SELECT *, CASE WHEN isRemoval THEN saidAt ELSE nextSaidAt END AS endedAt
  FROM history
  -- A prediction that comes back has not ended, unless it is now for another call, such as the bus's next trip.
  WHERE nextDueAt IS NULL OR nextDueAt > dueAt + sameCallSec
)
SELECT
  prediction, "partition", "offset", stop, vehicle, sameCallSec,
  least(dueAt, endedAt) AS calledAt,
  CASE
    -- The producer removes a bus within a poll or two of its time. If not, it was not running.
    WHEN coalesce(endedAt, (SELECT max(saidAt) FROM history)) > dueAt + 180 THEN 'unwatched'
    WHEN endedAt IS NULL THEN 'still to come'
    -- It was cancelled, or nearer buses pushed it out of the TFL_COUNT for its stop.
    WHEN endedAt < dueAt - 60 THEN 'vanished'
    ELSE 'arrived'
  END AS outcome
FROM last_messages
WHERE calledAt >= getvariable('from') AND calledAt < getvariable('to');

-- One vehicle can have several predictions for one call, as a train has for each platform of a terminus.
CREATE TABLE arrivals AS
SELECT prediction, "offset", stop, vehicle, calledAt AS arrivedAt
FROM calls
WHERE outcome = 'arrived'
QUALIFY coalesce(lead(calledAt) OVER (PARTITION BY stop, vehicle ORDER BY calledAt) - calledAt > sameCallSec, true);
