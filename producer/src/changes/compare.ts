import { isPastTimeToLive, type Prediction, REMOVAL, type Settings } from '@headway/common';
import type { Cache, LastBoard } from './cache.ts';
import { identify, identityOf, type Row } from './identity.ts';
import { isWithinTolerance } from './tolerance.ts';

/** A row to publish. A removal has no fingerprint. */
export type Change = Omit<Row, 'fingerprint'> & { fingerprint: string | null };

export interface Comparison {
  rows: Row[];
  changed: Change[];
  removals: Change[];
  missing: LastBoard['missing'];
}

/** Works out the fewest messages that turn what the stream holds into this fresh board. */
export function compare(
  records: Prediction[],
  clockMs: number,
  cache: Cache,
  settings: Settings,
): Comparison {
  const identities = identify(records);
  const rows = [...identities.values()].flat();

  const changed = rows.filter((row) => {
    const known = cache.fingerprints.get(row.predictionKey);
    if (known === row.fingerprint) return false;
    const published = known && cache.records.get(row.predictionKey);
    return !published || !isWithinTolerance(row, published, clockMs, settings);
  });

  const present = new Set(rows.map((row) => row.predictionKey));
  const missedBefore = new Map(cache.lastBoard?.missing);
  const removedAt = new Date(clockMs).toISOString();
  const removals: Change[] = [];
  const missing: Comparison['missing'] = [];
  for (const [predictionKey, published] of cache.records) {
    if (present.has(predictionKey)) continue;
    const sinceClockMs = missedBefore.get(predictionKey) ?? clockMs;
    missing.push([predictionKey, sinceClockMs]);
    // A prediction can vanish for one board and return, so it stays for one unless it is surely gone.
    const hasGone =
      sinceClockMs !== clockMs ||
      isPastTimeToLive(published, clockMs) ||
      identities.has(identityOf(predictionKey)) || // a loop's surplus number, or TfL's own removal
      !cache.fingerprints.has(predictionKey); // in doubt, expired or evicted
    if (!hasGone) continue;
    // It keeps its old `timestamp`, so it displaces nothing for a reader that keeps the newest.
    const record = { ...published, operationType: REMOVAL, removedAt };
    removals.push({ predictionKey, fingerprint: null, record });
  }
  return { rows, changed, removals, missing };
}
