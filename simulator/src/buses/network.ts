import { between, chance, mix, oneOf } from './chance.ts';

const STOPS_PER_ROUTE = 40;
/** The share of stops whose `platformName` and `towards` are the string "null", as on TfL. */
const UNNAMED_SHARE = 0.02;

const NAME_STARTS = 'Alder Ash Bram Cold Elm Fern Hazel Kings Lark Mill Oak Rook Thorn Wren'.split(' ');
const NAME_ENDS = 'bourne bury combe dale field ford gate ham hithe leigh mead stead wick worth'.split(' ');
const PLACES = ['Road', 'Lane', 'Station', 'High Street', 'Green', 'Market', 'Library', 'Park', 'Bridge'];
const PLATFORMS = [...'ABCDEFGHJKLMNPRSTUVW'];

export interface Stop {
  seed: number;
  naptanId: string;
  stationName: string;
  platformName: string;
  bearing: string;
  towards: string;
  /** The timetabled run from the route's first stop. */
  runSec: number;
}

/** One direction of a line. */
export interface Route {
  index: number;
  seed: number;
  lineId: string;
  direction: 'inbound' | 'outbound';
  destinationName: string;
  headwaySec: number;
  /** From 0 to 1: how much its buses differ in when they leave and how fast they go. */
  unevenness: number;
  /** The timetabled run from the first stop to the last. */
  runSec: number;
  stops: Stop[];
}

/** An invented town with exactly `stopCount` stops, each on one route. */
export function buildNetwork(seed: number, stopCount: number): Route[] {
  return Array.from({ length: Math.ceil(stopCount / STOPS_PER_ROUTE) }, (_, index) =>
    buildRoute(mix(seed, index), index, Math.min(STOPS_PER_ROUTE, stopCount - index * STOPS_PER_ROUTE)),
  );
}

function buildRoute(seed: number, index: number, stopCount: number): Route {
  const stops: Stop[] = [];
  let runSec = 0;
  for (let position = 0; position < stopCount; position++) {
    if (position > 0) runSec += between(45, 115, chance(seed, 1, position));
    stops.push(buildStop(mix(seed, 2, position), index * STOPS_PER_ROUTE + position, runSec));
  }
  return {
    index,
    seed,
    lineId: String(Math.floor(index / 2) + 1),
    direction: index % 2 === 0 ? 'outbound' : 'inbound',
    destinationName: districtName(mix(seed, 3)),
    // With a 30-minute horizon, about five predictions a stop: TfL's ratio of `count=-1` to no count.
    headwaySec: between(290, 400, chance(seed, 4)),
    unevenness: chance(seed, 7),
    runSec,
    stops,
  };
}

function buildStop(seed: number, number: number, runSec: number): Stop {
  const platformName = oneOf(PLATFORMS, chance(seed, 1));
  const unnamed = chance(seed, 2) < UNNAMED_SHARE;
  return {
    seed,
    naptanId: `SIM${String(number).padStart(6, '0')}${platformName}`,
    stationName: `${districtName(mix(seed, 3))} ${oneOf(PLACES, chance(seed, 4))}`,
    platformName: unnamed ? 'null' : platformName,
    bearing: String(between(0, 359, chance(seed, 5))),
    towards: unnamed ? 'null' : `${districtName(mix(seed, 6))} Or ${districtName(mix(seed, 7))}`,
    runSec,
  };
}

function districtName(seed: number): string {
  return oneOf(NAME_STARTS, chance(seed, 1)) + oneOf(NAME_ENDS, chance(seed, 2));
}
