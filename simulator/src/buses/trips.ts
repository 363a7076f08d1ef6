import { between, chance, mix } from './chance.ts';
import type { Route } from './network.ts';

/** TfL predicts a bus about 30 minutes ahead. */
export const HORIZON_SEC = 1800;

// Fitted to real polls: 6% of arrival times move in 30 s and 13% in a little over a minute,
// half of them by more than a minute.
const REVISION_INTERVAL_SEC = 500;
const MEDIAN_REVISION_SEC = 60;
const REVISION_SPREAD = 0.42;
const MAX_REVISION_SEC = 360;

// TfL's users report that predictions vanish and return. Nobody has measured how often.
const DROPOUT_SHARE = 0.25;
const CANCELLED_SHARE = 0.02;

/** More buses than a route has under way at once, so that none runs two trips together. */
const FLEET_PER_ROUTE = 32;

export interface Trip {
  tripId: string;
  vehicle: number;
  vehicleId: string;
  /** When the bus is now thought to leave, or have left, the route's first stop. */
  departureSec: number;
}

/** The route's trips that may have a prediction at `nowSec`, the earliest first. */
export function tripsUnderWay(route: Route, nowSec: number): Trip[] {
  const phaseSec = between(0, route.headwaySec, chance(route.seed, 5));
  const first = Math.ceil((nowSec - route.runSec - MAX_REVISION_SEC - phaseSec) / route.headwaySec);
  const last = Math.floor((nowSec + HORIZON_SEC + MAX_REVISION_SEC - phaseSec) / route.headwaySec);
  const trips: Trip[] = [];
  for (let number = first; number <= last; number++) {
    const seed = mix(route.seed, 6, number);
    const timetabledSec = phaseSec + number * route.headwaySec;
    const ageSec = nowSec - (timetabledSec - HORIZON_SEC - MAX_REVISION_SEC);
    if (hasVanished(seed, ageSec, HORIZON_SEC + route.runSec)) continue;
    const vehicle = route.index * FLEET_PER_ROUTE + (number & (FLEET_PER_ROUTE - 1));
    trips.push({
      tripId: String(between(100_000, 999_999, chance(seed, 1))),
      vehicle,
      vehicleId: `SIM${String(vehicle).padStart(4, '0')}`,
      departureSec: timetabledSec + delaySec(seed, ageSec),
    });
  }
  return trips.sort((a, b) => a.departureSec - b.departureSec);
}

/** The sum of the revisions so far. Each leans back towards the timetable, which bounds the sum. */
function delaySec(seed: number, ageSec: number): number {
  const revisions = Math.floor(ageSec / REVISION_INTERVAL_SEC + chance(seed, 2));
  let delay = 0;
  for (let revision = 0; revision <= revisions; revision++) {
    const luck = chance(seed, 3, revision);
    const sizeSec = Math.ceil(MEDIAN_REVISION_SEC * (luck / (1 - luck)) ** REVISION_SPREAD);
    delay += Math.min(sizeSec, MAX_REVISION_SEC) * (delay > 0 ? -1 : 1);
  }
  return delay;
}

function hasVanished(seed: number, ageSec: number, lifeSec: number): boolean {
  const goneForSec = ageSec - chance(seed, 4) * lifeSec;
  if (goneForSec < 0) return false;
  const fate = chance(seed, 5);
  return fate < CANCELLED_SHARE || (fate < DROPOUT_SHARE && goneForSec < between(20, 120, chance(seed, 6)));
}
