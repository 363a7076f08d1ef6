import { arrival } from '../../../testing/arrival.ts';

/** A tube train at Oakhill, which a board shows as due in so many minutes. */
export function train(key, minutes, fields = {}, nowMs = Date.now()) {
  return arrival(key, nowMs + (minutes + 0.9) * 60_000, {
    modeName: 'tube',
    vehicleId: key,
    naptanId: '940GZZLUOAK',
    stationName: 'Oakhill & Vale Underground Station',
    lineName: 'Teal',
    platformName: 'Southbound - Platform 2',
    destinationNaptanId: '940GZZLUMAR',
    destinationName: 'Marsh End Underground Station',
    towards: 'Marsh End',
    timestamp: new Date(nowMs).toISOString(),
    ...fields,
  });
}
