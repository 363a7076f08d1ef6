export const START_MS = Date.parse('2026-03-02T08:00:00Z');

/** TfL's text for this many seconds after the start. */
export const at = (seconds) => new Date(START_MS + seconds * 1000).toISOString().replace('.000', '');

/** A record in TfL's layout. `due` is its arrival, in seconds after the start. */
export function bus(name, { due = 3600, ...fields } = {}) {
  return {
    $type: 'Tfl.Api.Presentation.Entities.Prediction, Tfl.Api.Presentation.Entities',
    id: `id-${name}`,
    operationType: 1,
    vehicleId: name,
    naptanId: 'STOP',
    lineId: '1',
    platformName: 'N',
    direction: 'outbound',
    timestamp: at(0),
    timeToStation: due,
    towards: 'The river',
    expectedArrival: at(due),
    timeToLive: at(due + 30),
    timing: { $type: 'Timing', sent: at(0) },
    ...fields,
  };
}

/** The same records, as a board made at this time would have them. */
export function dated(seconds, records) {
  const clock = { timestamp: at(seconds), timeToStation: 9000 - seconds, timing: { sent: at(seconds) } };
  return records.map((record) => ({ ...record, ...clock }));
}

export function withoutClock({ $type, timestamp, timeToStation, timing, predictionKey, ...fields }) {
  return fields;
}

/** Records as a set that ignores their order, their clock fields and their keys. */
export function contentOf(records) {
  return [...records]
    .map((record) => JSON.stringify(Object.entries(JSON.parse(JSON.stringify(withoutClock(record)))).sort()))
    .sort();
}
