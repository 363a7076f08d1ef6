-- When a sign said that the bus was so many minutes away, how much later than that did it come?
-- The stream holds only changes, so a prediction stands from its own message until the next.
WITH predictions AS (
  SELECT history.dueAt, history.saidAt, history.nextSaidAt, arrivals.arrivedAt - history.dueAt AS lateSec
  FROM history
  ASOF JOIN arrivals ON history.prediction = arrivals.prediction AND history."offset" <= arrivals."offset"
  -- After a bus has vanished, the next arrival under its key is that of a later trip.
  WHERE NOT history.isRemoval AND lateSec < 1800
),
shown AS (
  SELECT minutesAhead, lateSec, dueAt - minutesAhead * 60 AS shownAt
  FROM predictions, (VALUES (1), (2), (3), (5), (10), (15), (20), (25)) AS horizons (minutesAhead)
  WHERE shownAt >= saidAt AND shownAt < nextSaidAt
)
SELECT
  minutesAhead,
  count(*) AS predictions,
  if_enough(avg(abs(lateSec))) AS meanErrorSec,
  if_enough(avg(lateSec)) AS meanLateSec,
  if_enough(avg((abs(lateSec) <= 60)::INTEGER)) AS withinMinuteShare,
  if_enough(quantile_disc(abs(lateSec), 0.9)) AS p90ErrorSec
FROM shown
-- In an outage, the sign may have changed without our knowing.
WHERE NOT EXISTS (FROM outages WHERE shownAt > fromSec AND shownAt < toSec)
GROUP BY minutesAhead
ORDER BY minutesAhead;
