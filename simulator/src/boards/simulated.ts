import { type Arrival, arrivalsAt } from '../buses/arrivals.ts';
import { buildNetwork } from '../buses/network.ts';
import { BOARD_INTERVAL_MS } from '../clock.ts';
import { Board, type BoardSource } from './board.ts';

const TYPE_PREFIX = 'Tfl.Api.Presentation.Entities';
const TIME_TO_LIVE_SEC = 30;
/** Room for the longest row that `rowWriter` makes. */
const MAX_ROW_BYTES = 1024;

export function simulatedBoards(seed: number, size: number, startAt: Date): BoardSource {
  const network = buildNetwork(seed, size);
  const startSec = Math.floor(startAt.getTime() / 1000);

  return (number, count) => {
    const nowSec = (number * BOARD_INTERVAL_MS) / 1000;
    const arrivals = arrivalsAt(network, nowSec, count === -1 ? Number.POSITIVE_INFINITY : count);
    const rowJson = rowWriter(startSec, nowSec, count !== -1);
    const json = Buffer.allocUnsafe(arrivals.length * MAX_ROW_BYTES + 2);
    let length = json.write('[');
    for (const arrival of arrivals) {
      length += json.write((length > 1 ? ',' : '') + rowJson(arrival), length, 'latin1');
    }
    length += json.write(']', length);
    return new Board(`simulated board ${number}`, json.subarray(0, length));
  };
}

/**
 * Writes rows in TfL's shape and field order. It fills in a template, which is several times cheaper
 * than JSON.stringify, and safe because every value is the simulator's own plain ASCII.
 */
function rowWriter(startSec: number, nowSec: number, withCountdown: boolean): (arrival: Arrival) => string {
  const instants = new Map<number, string>();
  const instant = (sec: number): string => {
    const known = instants.get(sec);
    if (known) return known;
    const text = new Date((startSec + sec) * 1000).toISOString().slice(0, 19);
    instants.set(sec, text);
    return text;
  };
  // As .NET prints it: up to seven digits, without trailing zeros.
  const fraction = (((Math.abs(nowSec) * 104_729) % 9_999_991) / 1e7).toFixed(7).slice(1);
  const timestamp = `${instant(nowSec)}${fraction.replace(/\.?0+$/, '')}Z`;
  const timing = JSON.stringify({
    $type: `${TYPE_PREFIX}.PredictionTiming, ${TYPE_PREFIX}`,
    countdownServerAdjustment: '-00:00:03.7477256',
    source: `${instant(-36_000)}.102Z`,
    insert: `${instant(nowSec - 4)}.076Z`,
    read: `${instant(nowSec - 8)}.408Z`,
    sent: `${instant(nowSec)}Z`,
    received: '0001-01-01T00:00:00Z',
  });
  const head = `{"$type":"${TYPE_PREFIX}.Prediction, ${TYPE_PREFIX}"`;
  const tail = `"modeName":"bus"${withCountdown ? `,"timing":${timing}` : ''}}`;

  return ({ id, route, stop, trip, arrivalSec }) =>
    `${head},"id":"${id}","operationType":1,"vehicleId":"${trip.vehicleId}","naptanId":"${stop.naptanId}",` +
    `"stationName":"${stop.stationName}","lineId":"${route.lineId}","lineName":"${route.lineId}",` +
    `"platformName":"${stop.platformName}","direction":"${route.direction}","bearing":"${stop.bearing}",` +
    `"tripId":"${trip.tripId}","baseVersion":"20260101","destinationNaptanId":"",` +
    `"destinationName":"${route.destinationName}","timestamp":"${timestamp}",` +
    (withCountdown ? `"timeToStation":${arrivalSec - nowSec},` : '') +
    `"currentLocation":"Simulated","towards":"${stop.towards}","expectedArrival":"${instant(arrivalSec)}Z",` +
    `"timeToLive":"${instant(arrivalSec + TIME_TO_LIVE_SEC)}Z",${tail}`;
}
