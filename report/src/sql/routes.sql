-- Each route and direction, the worst first. Only stops that have enough data count.
-- Passengers come at a steady rate, so a stop's waits weigh as much as the time that its headways cover.
SELECT
  lineId, direction,
  mode(destinationName ORDER BY destinationName) AS destinationName,
  count(*) AS stops,
  sum(arrivals) AS arrivals,
  sum(headways) AS headways,
  weighted_avg(meanHeadwaySec, headways) AS meanHeadwaySec,
  weighted_avg(waitSec, headways * meanHeadwaySec) AS waitSec,
  weighted_avg(extraWaitSec, headways * meanHeadwaySec) AS extraWaitSec,
  weighted_avg(bunchedShare, headways) AS bunchedShare
FROM stops
GROUP BY lineId, direction
ORDER BY extraWaitSec DESC NULLS LAST, lineId, direction;
