-- The waits at each stop. If its buses came evenly, a passenger would wait half a headway.
CREATE TABLE stops AS
WITH names AS (
  SELECT
    stop, lineId, direction, naptanId,
    any_value(stationName) AS stationName, mode(destinationName) AS destinationName
  FROM chosen_messages
  GROUP BY stop, lineId, direction, naptanId
),
counts AS (SELECT stop, count(*) AS arrivals FROM arrivals GROUP BY stop),
waits AS (
  SELECT
    stop,
    count(*) AS headways,
    if_enough(avg(headwaySec)) AS meanHeadwaySec,
    if_enough(average_wait(headwaySec)) AS waitSec,
    if_enough(avg(isBunched::INTEGER)) AS bunchedShare
  FROM headways
  GROUP BY stop
)
SELECT
  names.*, coalesce(arrivals, 0) AS arrivals, coalesce(headways, 0) AS headways,
  meanHeadwaySec, waitSec, waitSec - meanHeadwaySec / 2 AS extraWaitSec, bunchedShare
FROM names
LEFT JOIN counts USING (stop)
LEFT JOIN waits USING (stop);

SELECT * EXCLUDE (stop, destinationName) FROM stops ORDER BY lineId, direction, extraWaitSec DESC NULLS LAST, naptanId;
