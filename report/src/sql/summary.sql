-- What the report rests on.
SELECT
  count(*) AS messages,
  count(*) FILTER (isSimulated) AS simulatedMessages,
  (SELECT count(*) FROM arrivals) AS arrivals,
  (SELECT count(*) FROM calls WHERE outcome = 'vanished') AS vanished,
  (SELECT count(*) FROM calls WHERE outcome = 'unwatched') AS unwatched,
  (SELECT count(*) FROM headways) AS headways,
  (SELECT weighted_avg(waitSec, headways * meanHeadwaySec) FROM stops) AS waitSec,
  (SELECT weighted_avg(extraWaitSec, headways * meanHeadwaySec) FROM stops) AS extraWaitSec,
  (SELECT weighted_avg(bunchedShare, headways) FROM stops) AS bunchedShare,
  (SELECT min(arrivedAt) FROM arrivals) AS fromSec,
  (SELECT max(arrivedAt) FROM arrivals) AS toSec
FROM chosen_messages
WHERE saidAt >= getvariable('from') AND saidAt < getvariable('to');
