import { isExpired, type Message, type Settings } from '@headway/common';
import type { Cache, LastBoard } from './cache.ts';
import { type Change, removal, upsert } from './change.ts';
import { byPredictionKey, renumbered } from './identity.ts';
import type { Row } from './row.ts';
import { isWithinTolerance } from './tolerance.ts';

export interface Comparison {
  upserts: Change[];
  removals: Change[];
  missing: LastBoard['missing'];
}

/** Works out the fewest messages that turn what the stream holds into this fresh board. */
export function compare(rows: Row[], clockMs: number, cache: Cache, settings: Settings): Comparison {
  const board = byPredictionKey(rows.filter((row) => !row.summary.isRemoval));
  const removedByTfl = new Set(
    rows.filter((row) => row.summary.isRemoval).map((row) => row.summary.firstKey),
  );

  const upserts: Change[] = [];
  for (const [predictionKey, row] of board) {
    const known = cache.fingerprints.get(predictionKey);
    if (known === row.summary.fingerprint) continue;
    const published = known && cache.values.get(predictionKey);
    if (published && isWithinTolerance(row.json, published, clockMs, settings)) continue;
    upserts.push(upsert(predictionKey, row));
  }

  const removals: Change[] = [];
  const missing: Comparison['missing'] = [];
  const missedBefore = new Map(cache.lastBoard?.missing);
  const removedAt = new Date(clockMs).toISOString();
  for (const [predictionKey, value] of cache.values) {
    if (board.has(predictionKey)) continue;
    const published: Message = JSON.parse(value);
    const firstKey = renumbered(predictionKey, 1);
    const sinceClockMs = missedBefore.get(predictionKey) ?? clockMs;
    missing.push([predictionKey, sinceClockMs]);
    // A prediction can vanish and return, so it is given one board's grace unless it has surely gone.
    const hasGone =
      sinceClockMs !== clockMs || // it has had its grace
      isExpired(published, clockMs) ||
      board.has(firstKey) || // a loop's surplus number
      removedByTfl.has(firstKey) ||
      !cache.fingerprints.has(predictionKey); // in doubt, expired or evicted
    if (hasGone) removals.push(removal(published, removedAt));
  }
  return { upserts, removals, missing };
}
