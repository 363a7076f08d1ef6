import { mix } from './chance.ts';
import type { Route, Stop } from './network.ts';
import { expectedSec, HORIZON_SEC, type Trip, tripsUnderWay } from './trips.ts';

export const MAX_ROWS = 200_000;
/** Ids drawn from this many per line collide as TfL's do: about one pair in 283 rows of a line. */
const IDS_PER_LINE = 40_000;
/** A prime above MAX_ROWS: stepping by it visits each row of a board once. */
const SHUFFLE_STRIDE = 1_299_709;

export interface Arrival {
  id: number;
  route: Route;
  stop: Stop;
  trip: Trip;
  arrivalSec: number;
}

/** The next `perStop` buses at each stop, in no useful order. Stops past MAX_ROWS are left out. */
export function arrivalsAt(network: Route[], nowSec: number, perStop: number): Arrival[] {
  const arrivals: Arrival[] = [];
  for (const route of network) {
    if (arrivals.length >= MAX_ROWS) break;
    const trips = tripsUnderWay(route, nowSec);
    for (const stop of route.stops) {
      const count = Math.min(perStop, MAX_ROWS - arrivals.length);
      if (count > 0) arrivals.push(...nextBuses(route, stop, trips, nowSec, count));
    }
  }
  return shuffled(arrivals, mix(nowSec, 0) >>> 0);
}

function nextBuses(route: Route, stop: Stop, trips: Trip[], nowSec: number, count: number): Arrival[] {
  const buses: Arrival[] = [];
  let latestSec = nowSec + HORIZON_SEC;
  for (const trip of trips) {
    const arrivalSec = expectedSec(trip, stop);
    if (arrivalSec <= nowSec || arrivalSec > latestSec) continue;
    // The trips are in timetable order, but now and then one has overtaken another.
    let place = buses.length;
    for (; place > 0 && (buses[place - 1] as Arrival).arrivalSec > arrivalSec; place--) {
      buses[place] = buses[place - 1] as Arrival;
    }
    buses[place] = { id: idOf(route, stop, trip), route, stop, trip, arrivalSec };
    if (buses.length > count) buses.pop();
    if (buses.length === count) latestSec = (buses[count - 1] as Arrival).arrivalSec;
  }
  return buses;
}

/** The same for a bus and a stop on every trip, and now and then the same for two buses. */
function idOf(route: Route, stop: Stop, trip: Trip): number {
  return mix(Number(route.lineId), (mix(stop.seed, trip.vehicle) >>> 0) % IDS_PER_LINE);
}

function shuffled(arrivals: Arrival[], offset: number): Arrival[] {
  const result = arrivals.slice();
  arrivals.forEach((arrival, index) => {
    result[(offset + index * SHUFFLE_STRIDE) % arrivals.length] = arrival;
  });
  return result;
}
