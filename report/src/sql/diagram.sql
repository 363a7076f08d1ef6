-- One route's arrivals in the last two hours that it has, bus by bus.
SELECT vehicle::VARCHAR AS vehicle, naptanId, arrivedAt AS arrivedAtSec, coalesce(isBunched, false) AS isBunched
FROM arrivals
JOIN stops USING (stop)
LEFT JOIN headways USING (stop, vehicle, arrivedAt)
WHERE lineId IS NOT DISTINCT FROM $lineId AND direction IS NOT DISTINCT FROM $direction
QUALIFY arrivedAt > max(arrivedAt) OVER () - 7200
ORDER BY vehicle, arrivedAt;
