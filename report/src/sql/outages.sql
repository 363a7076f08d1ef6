-- The times when nobody was watching. A small feed can be silent because nothing changes, so a
-- silence counts only if a bus fell due in it and was not removed, or if it is very long.
CREATE TABLE outages AS
WITH moments AS MATERIALIZED (SELECT DISTINCT "partition", saidAt FROM messages),
-- While an archive catches up, a partition can end early with buses still due. The rest is as good as silent.
early_ends AS (
  SELECT DISTINCT endSec
  FROM (SELECT "partition", max(saidAt) AS endSec FROM moments GROUP BY "partition")
  JOIN calls USING ("partition")
  WHERE outcome = 'unwatched' AND calledAt > endSec
),
silences AS (
  SELECT lag(saidAt) OVER (ORDER BY saidAt) AS fromSec, saidAt AS toSec
  FROM moments
  WHERE saidAt <= ALL (FROM early_ends) OR saidAt = (SELECT max(saidAt) FROM moments)
  QUALIFY toSec - fromSec > 180 AND toSec > getvariable('from') AND fromSec < getvariable('to')
)
SELECT fromSec, toSec
FROM silences
WHERE toSec - fromSec > 1800
  OR EXISTS (FROM calls WHERE outcome = 'unwatched' AND calledAt BETWEEN fromSec - 60 AND toSec);

SELECT fromSec, toSec FROM outages ORDER BY fromSec;
