-- The times when nobody was watching. A small feed can be silent because nothing changes, so a
-- silence counts only if a bus fell due in it and was not removed, or if it is very long.
CREATE TABLE outages AS
WITH silences AS (
  SELECT lag(saidAt) OVER (ORDER BY saidAt) AS fromSec, saidAt AS toSec
  FROM (SELECT DISTINCT saidAt FROM messages)
  QUALIFY toSec - fromSec > 180 AND toSec > getvariable('from') AND fromSec < getvariable('to')
)
SELECT fromSec, toSec
FROM silences
WHERE toSec - fromSec > 1800
  OR EXISTS (FROM calls WHERE outcome = 'unwatched' AND calledAt BETWEEN fromSec - 60 AND toSec);

SELECT fromSec, toSec FROM outages ORDER BY fromSec;
