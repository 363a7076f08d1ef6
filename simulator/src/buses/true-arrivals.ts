import type { Route } from './network.ts';
import { expectedSec, REVISION_INTERVAL_SEC, tripAt, tripNumbers } from './trips.ts';

export interface TrueArrival {
  lineId: string;
  direction: string;
  naptanId: string;
  vehicleId: string;
  /** Seconds since the simulator's start. */
  arrivalSec: number;
}

/** When buses really reach their stops, earliest first. No board shows this: tests judge the report by it. */
export function trueArrivals(network: Route[], fromSec: number, toSec: number): TrueArrival[] {
  return network
    .flatMap((route) =>
      tripNumbers(route, fromSec, toSec).flatMap((number) => callsOf(route, number, fromSec)),
    )
    .filter(({ arrivalSec }) => arrivalSec > fromSec && arrivalSec <= toSec)
    .sort((a, b) => a.arrivalSec - b.arrivalSec);
}

/** A prediction comes true if it is due before the trip's next revision. */
function callsOf(route: Route, number: number, fromSec: number): TrueArrival[] {
  const { lineId, direction } = route;
  const calls: TrueArrival[] = [];
  let trip = tripAt(route, number, fromSec);
  for (const stop of route.stops) {
    while (expectedSec(trip, stop) > trip.revisedAtSec + REVISION_INTERVAL_SEC) {
      trip = tripAt(route, number, trip.revisedAtSec + REVISION_INTERVAL_SEC);
    }
    const arrivalSec = expectedSec(trip, stop);
    const isCancelled = arrivalSec > trip.vanishesAtSec && trip.returnsAtSec === Number.POSITIVE_INFINITY;
    if (!isCancelled)
      calls.push({ lineId, direction, naptanId: stop.naptanId, vehicleId: trip.vehicleId, arrivalSec });
  }
  return calls;
}
