/** A message's value, as the producer would publish it. */
export function arrival(predictionKey, arrivalMs, fields = {}) {
  return {
    predictionKey,
    operationType: 1,
    modeName: 'bus',
    naptanId: '490000001A',
    stationName: 'Bow Church',
    platformName: 'A',
    lineName: '25',
    destinationName: 'Ilford',
    timestamp: new Date().toISOString(),
    expectedArrival: new Date(arrivalMs).toISOString(),
    timeToLive: new Date(arrivalMs + 30_000).toISOString(),
    ...fields,
  };
}
