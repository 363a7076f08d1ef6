import { between, chance, mix } from './chance.ts';
import type { Route, Stop } from './network.ts';

/** TfL predicts a bus about 30 minutes ahead. */
export const HORIZON_SEC = 1800;

// Fitted to real polls: 6% of arrival times move in 30 s and 13% in a little over a minute,
// half of them by more than a minute.
export const REVISION_INTERVAL_SEC = 500;
const MEDIAN_REVISION_SEC = 60;
const REVISION_SPREAD = 0.42;
const MAX_REVISION_SEC = 360;
/** A bus that is further than this from its plan is revised back towards it. */
const TOLERATED_DELAY_SEC = 60;

// On the most uneven route. A quick bus catches up with a slow one, and the two arrive in a bunch.
const MAX_START_OFFSET_SEC = 90;
const MAX_PACE_OFFSET = 0.08;

// TfL's users report that predictions vanish and return. Nobody has measured how often.
const DROPOUT_SHARE = 0.25;
const CANCELLED_SHARE = 0.02;

/** More buses than a route has under way at once, so that none runs two trips together. */
const FLEET_PER_ROUTE = 32;

/** A trip as it is known at one moment. */
export interface Trip {
  tripId: string;
  vehicle: number;
  vehicleId: string;
  /** When the bus was thought to leave the route's first stop, before the latest revision. */
  departureSec: number;
  /** Its running times, as a multiple of the timetable's. */
  pace: number;
  revisedAtSec: number;
  /** By how much the latest revision made it later. */
  revisionSec: number;
  /** It has no predictions between these times. A cancelled bus never returns. */
  vanishesAtSec: number;
  returnsAtSec: number;
}

/** The route's trips that may have a prediction at `nowSec`, in timetable order. */
export function tripsUnderWay(route: Route, nowSec: number): Trip[] {
  return tripNumbers(route, nowSec, nowSec + HORIZON_SEC)
    .map((number) => tripAt(route, number, nowSec))
    .filter((trip) => nowSec < trip.vanishesAtSec || nowSec >= trip.returnsAtSec);
}

/** The trips that may call at one of the route's stops between two times. */
export function tripNumbers(route: Route, fromSec: number, toSec: number): number[] {
  const marginSec = MAX_START_OFFSET_SEC + TOLERATED_DELAY_SEC + MAX_REVISION_SEC;
  const longestRunSec = route.runSec * (1 + MAX_PACE_OFFSET);
  const first = Math.ceil((fromSec - longestRunSec - marginSec - phaseSec(route)) / route.headwaySec);
  const last = Math.floor((toSec + marginSec - phaseSec(route)) / route.headwaySec);
  const numbers: number[] = [];
  for (let number = first; number <= last; number++) numbers.push(number);
  return numbers;
}

export function tripAt(route: Route, number: number, nowSec: number): Trip {
  const seed = mix(route.seed, 6, number);
  const offset = (trait: number) => (2 * chance(seed, trait) - 1) * route.unevenness;
  const plannedSec =
    phaseSec(route) + number * route.headwaySec + Math.round(offset(7) * MAX_START_OFFSET_SEC);

  const firstRevisedAtSec = plannedSec - HORIZON_SEC - between(0, REVISION_INTERVAL_SEC, chance(seed, 2));
  const latest = Math.floor((nowSec - firstRevisedAtSec) / REVISION_INTERVAL_SEC);
  let delaySec = 0;
  let revisionSec = 0;
  for (let revision = 0; revision <= latest; revision++) {
    delaySec += revisionSec;
    revisionSec = revise(delaySec, chance(seed, 3, revision));
  }

  const vehicle = route.index * FLEET_PER_ROUTE + (number & (FLEET_PER_ROUTE - 1));
  const vanishesAtSec = plannedSec + between(-HORIZON_SEC, route.runSec, chance(seed, 4));
  return {
    tripId: String(between(100_000, 999_999, chance(seed, 1))),
    vehicle,
    vehicleId: `SIM${String(vehicle).padStart(4, '0')}`,
    departureSec: plannedSec + delaySec,
    pace: 1 + offset(8) * MAX_PACE_OFFSET,
    revisedAtSec: firstRevisedAtSec + latest * REVISION_INTERVAL_SEC,
    revisionSec,
    vanishesAtSec,
    returnsAtSec: vanishesAtSec + absenceSec(seed),
  };
}

/** A revision never brings a bus back to a stop that it has passed, and at most doubles its speed. */
export function expectedSec(trip: Trip, stop: Stop): number {
  const beforeSec = trip.departureSec + Math.round(stop.runSec * trip.pace);
  if (beforeSec <= trip.revisedAtSec) return beforeSec;
  return Math.max(beforeSec + trip.revisionSec, Math.ceil((trip.revisedAtSec + beforeSec) / 2));
}

function phaseSec(route: Route): number {
  return between(0, route.headwaySec, chance(route.seed, 5));
}

function revise(delaySec: number, luck: number): number {
  const drawnSec = Math.ceil(MEDIAN_REVISION_SEC * (luck / (1 - luck)) ** REVISION_SPREAD);
  const isLater = Math.abs(delaySec) > TOLERATED_DELAY_SEC ? delaySec < 0 : drawnSec % 2 === 0;
  return Math.min(drawnSec, MAX_REVISION_SEC) * (isLater ? 1 : -1);
}

function absenceSec(seed: number): number {
  const fate = chance(seed, 5);
  if (fate < CANCELLED_SHARE) return Number.POSITIVE_INFINITY;
  return fate < DROPOUT_SHARE ? between(20, 120, chance(seed, 6)) : 0;
}
