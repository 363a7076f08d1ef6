-- A headway is the time between two buses of one route and direction at one stop.
CREATE TABLE headways AS
WITH buses AS (
  SELECT stop, vehicle, arrivedAt, true AS wasSeen FROM arrivals
  UNION ALL
  SELECT stop, vehicle, calledAt, false FROM calls WHERE outcome = 'unwatched'
),
pairs AS (
  SELECT stop, vehicle, arrivedAt, arrivedAt - lag(arrivedAt) OVER at_stop AS headwaySec
  FROM buses
  WINDOW at_stop AS (PARTITION BY stop ORDER BY arrivedAt, wasSeen)
  QUALIFY wasSeen AND lag(wasSeen) OVER at_stop
)
SELECT
  stop, vehicle, arrivedAt, headwaySec,
  headwaySec < avg(headwaySec) OVER (PARTITION BY stop) / 4 AS isBunched
FROM pairs
ASOF LEFT JOIN outages ON fromSec < arrivedAt
-- Neither an outage nor a break in the service, such as the night, is a wait.
WHERE coalesce(toSec <= arrivedAt - headwaySec, true) AND headwaySec <= 3600;

-- More passengers turn up in a long headway than in a short one, and each waits half of it on average.
CREATE MACRO average_wait(headwaySec) AS sum(headwaySec * headwaySec) / nullif(2 * sum(headwaySec), 0);

-- Too little data gives no figure.
CREATE MACRO if_enough(figure) AS CASE WHEN count(*) >= getvariable('enough') THEN figure END;
