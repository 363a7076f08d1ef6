import type { ArchiveGap } from '@headway/common';

/** The fewest headways, or predictions, that give a figure. */
export const ENOUGH = 5;

/** Null where there is too little data. */
export type Figure = number | null;

interface Waits {
  headways: number;
  meanHeadwaySec: Figure;
  /** For a passenger who turns up at random. */
  waitSec: Figure;
  /** The share of buses that came within a quarter of the stop's mean headway of the one before. */
  bunchedShare: Figure;
}

interface RouteWaits extends Waits {
  lineId: string | null;
  direction: string | null;
  arrivals: number;
  /** The wait beyond that of an even service. */
  extraWaitSec: Figure;
}

export interface Route extends RouteWaits {
  destinationName: string | null;
  stops: number;
}

export interface Stop extends RouteWaits {
  naptanId: string | null;
  stationName: string | null;
}

export interface Hour extends Waits {
  /** From 0 to 23, in London. */
  hour: number;
}

export interface PredictionError {
  minutesAhead: number;
  predictions: number;
  meanErrorSec: Figure;
  /** Negative if buses come early. */
  meanLateSec: Figure;
  withinMinuteShare: Figure;
  p90ErrorSec: Figure;
}

/** In seconds since 1970, as all times here are. */
export interface Outage {
  fromSec: number;
  toSec: number;
}

export interface Summary
  extends Pick<RouteWaits, 'arrivals' | 'headways' | 'waitSec' | 'extraWaitSec' | 'bunchedShare'> {
  messages: number;
  simulatedMessages: number;
  /** Predictions that ended well before they were due. */
  vanished: number;
  /** Buses that fell due while the producer was not running. */
  unwatched: number;
  /** The first and the last arrival. */
  fromSec: number | null;
  toSec: number | null;
}

export interface Report {
  summary: Summary;
  /** The worst first. */
  routes: Route[];
  stops: Stop[];
  hours: Hour[];
  errors: PredictionError[];
  outages: Outage[];
  gaps: ArchiveGap[];
}

export function stopsOf({ stops }: Report, { lineId, direction }: Route): Stop[] {
  return stops.filter((stop) => stop.lineId === lineId && stop.direction === direction);
}
