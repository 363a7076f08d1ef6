import type { Settings } from '@headway/common';
import type { Predictions } from './predictions.ts';
import type { StopSearch } from './search.ts';
import type { Stop } from './stops.ts';

/** A feed of one bus a stop has a few more, because a bus that has left is removed a board later. */
const SPARSE_BUSES_PER_STOP = 1.5;

export interface BoardView {
  stops: Stop[];
  /** Only when a stop was asked for and none is shown. */
  miss?: { query: string; isUnusableId: boolean; suggestions: string[] };
  nowMs: number;
  updatedMs?: number;
  isSimulated: boolean;
  /** Whether setting TFL_COUNT would show more buses. */
  isLimitedByCount: boolean;
}

export interface ViewOptions {
  settings: Pick<Settings, 'TFL_COUNT' | 'TFL_LINES' | 'TFL_STOPS'>;
  search?: StopSearch;
  /** Without a search, the stop to stay on. A board that jumped to each second's busiest could not be read. */
  shown?: Stop;
}

export function viewOf(predictions: Predictions, clockMs: number, options: ViewOptions): BoardView {
  const { settings, search, shown } = options;
  const { updatedMs } = predictions;
  predictions.dropExpired(clockMs);
  const all = predictions.stops();
  const served = all.filter(({ departures }) => departures.length > 0);
  const kept = served.filter(({ id }) => id === shown?.id);
  const stops = search ? search.among(all) : [...kept, ...served].slice(0, 1);
  const isCountUnset = !settings.TFL_COUNT && settings.TFL_LINES.length + settings.TFL_STOPS.length === 0;
  return {
    stops,
    miss: search && stops.length === 0 ? missOf(search, predictions) : undefined,
    // A simulator's clock may run ahead of ours, and ours may be slow.
    nowMs: Math.max(clockMs, updatedMs ?? 0),
    updatedMs,
    isSimulated: stops.length > 0 ? stops.every((stop) => stop.isSimulated) : predictions.isSimulated,
    isLimitedByCount: isCountUnset && stops.some((stop) => stop.isBusStop) && hasFewBuses(served),
  };
}

function missOf(search: StopSearch, { stopNames }: Predictions): BoardView['miss'] {
  const { query, isUnusableId } = search;
  const isKnownStop = [...stopNames].some(([id, name]) => search.matches({ id, name }));
  const suggestions = isKnownStop || isUnusableId ? [] : search.nearest(stopNames.values());
  return { query, isUnusableId, suggestions };
}

function hasFewBuses(stops: Stop[]): boolean {
  const busStops = stops.filter(({ isBusStop }) => isBusStop);
  const busCount = busStops.reduce((sum, { departures }) => sum + departures.length, 0);
  return busCount < busStops.length * SPARSE_BUSES_PER_STOP;
}
