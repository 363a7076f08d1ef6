-- The waits in each hour of the day, by London's clocks, which go forward in summer.
WITH counted AS (
  SELECT arrivedAt // 3600 AS utcHour, *
  FROM headways
  WHERE stop IN (SELECT stop FROM stops WHERE waitSec IS NOT NULL)
),
clock AS (
  SELECT utcHour, hour(to_timestamp(utcHour * 3600) AT TIME ZONE 'Europe/London') AS hour
  FROM counted
  GROUP BY utcHour
  -- Only short headways fit in the first minutes of an archive, so a scrap of an hour would flatter it.
  HAVING max(arrivedAt) - min(arrivedAt) >= 1800
)
SELECT
  hour,
  count(*) AS headways,
  if_enough(avg(headwaySec)) AS meanHeadwaySec,
  if_enough(average_wait(headwaySec)) AS waitSec,
  if_enough(avg(isBunched::INTEGER)) AS bunchedShare
FROM counted
JOIN clock USING (utcHour)
GROUP BY hour
ORDER BY hour;
