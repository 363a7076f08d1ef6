import type { Route } from './figures.ts';

/** A bus that calls nowhere for longer than this has ended its trip. */
const LONGEST_HOP_SEC = 600;

export interface DiagramArrival {
  vehicle: string;
  naptanId: string | null;
  arrivedAtSec: number;
  isBunched: boolean;
}

type Trip = DiagramArrival[];
type StopId = DiagramArrival['naptanId'];

export interface Diagram {
  route: Route;
  /** In the order of the route. */
  stopIds: StopId[];
  trips: Trip[];
}

/** Takes one route's arrivals, bus by bus and in order of time. */
export function drawUp(route: Route, arrivals: DiagramArrival[]): Diagram {
  const trips: Trip[] = [];
  for (const arrival of arrivals) {
    const trip = trips.at(-1);
    if (trip && continues(trip, arrival)) trip.push(arrival);
    else trips.push([arrival]);
  }
  const offsets = stopOffsets(trips);
  return {
    route,
    stopIds: [...offsets].sort(([, a], [, b]) => a - b).map(([stopId]) => stopId),
    trips: trips.filter((trip) => trip.every(({ naptanId }) => offsets.has(naptanId))),
  };
}

function continues(trip: Trip, { vehicle, naptanId, arrivedAtSec }: DiagramArrival): boolean {
  const last = trip.at(-1) as DiagramArrival;
  const isSoon = arrivedAtSec - last.arrivedAtSec <= LONGEST_HOP_SEC;
  return last.vehicle === vehicle && isSoon && !trip.some((call) => call.naptanId === naptanId);
}

/**
 * Predictions do not give the order of a route's stops. So the longest trip's running times place its stops,
 * and each other trip places those that it adds, from a stop that they share.
 */
function stopOffsets(trips: Trip[]): Map<StopId, number> {
  const longestFirst = trips.toSorted((a, b) => b.length - a.length);
  const offsets = new Map(longestFirst[0]?.map((call) => [call.naptanId, call.arrivedAtSec]));
  for (let placedCount = 0; placedCount < offsets.size; ) {
    placedCount = offsets.size;
    for (const trip of longestFirst) {
      let anchor = trip.find(({ naptanId }) => offsets.has(naptanId));
      for (const call of trip) {
        if (!anchor) break;
        const sinceAnchorSec = call.arrivedAtSec - anchor.arrivedAtSec;
        if (offsets.has(call.naptanId)) anchor = call;
        else offsets.set(call.naptanId, Number(offsets.get(anchor.naptanId)) + sinceAnchorSec);
      }
    }
  }
  return offsets;
}
