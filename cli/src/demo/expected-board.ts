import { instantMs, isExpired, isRemoval, type Prediction } from '@headway/common';

const IDENTITY_FIELDS = ['id', 'vehicleId', 'naptanId', 'lineId', 'direction', 'platformName', 'tripId'];
/** Fields that differ between a row and its latest message although the prediction is the same. */
const PASSING_FIELDS = new Set(
  '$type timestamp timeToStation timing modified created lastUpdated predictionKey'.split(' '),
);

interface Held {
  row: Prediction;
  inGrace: boolean;
}

/** How a folded stream differs from the expected board. */
export interface Mismatch {
  /** On the board, but not in the fold, or there with other values. */
  missing: Prediction[];
  /** In the fold, but not on the board. */
  extra: Prediction[];
}

/**
 * What the stream must fold to, worked out from the polled boards alone. It shares no code with the
 * producer's dedupe, so that one mistake cannot be made on both sides of the check.
 */
export class ExpectedBoard {
  #held = new Map<string, Held>();
  #clockMs = Number.NEGATIVE_INFINITY;

  get size(): number {
    return this.#held.size;
  }

  /** Rows that were missing from the last fresh board, and go if the next one lacks them too. */
  get inGrace(): number {
    return [...this.#held.values()].filter((held) => held.inGrace).length;
  }

  /** Takes the next polled board, and gives the fewest changes that describe it. */
  apply(rows: readonly Prediction[]): { changed: Prediction[]; removed: Prediction[] } {
    const clockMs = medianTimestampMs(rows);
    if (clockMs === undefined || clockMs <= this.#clockMs) return { changed: [], removed: [] };
    this.#clockMs = clockMs;

    const before = this.#held;
    this.#held = numbered(rows.filter((row) => !isRemoval(row)));
    const changed = [...this.#held]
      .filter(([key, { row }]) => meaningOf(row) !== meaningOf(before.get(key)?.row ?? {}))
      .map(([, { row }]) => row);

    // A row whose identity is still on the board is a loop's surplus call, or was removed by TfL itself.
    const mentioned = new Set(rows.map(identityOf));
    const removed: Prediction[] = [];
    for (const [key, { row, inGrace }] of before) {
      if (this.#held.has(key)) continue;
      if (inGrace || isExpired(row, clockMs) || mentioned.has(identityOf(row))) removed.push(row);
      else this.#held.set(key, { row, inGrace: true });
    }
    return { changed, removed };
  }

  compare(folded: Iterable<Prediction>): Mismatch {
    const unmatched = new Map<string, Prediction[]>();
    for (const { row } of this.#held.values()) {
      const meaning = meaningOf(row);
      unmatched.get(meaning)?.push(row) ?? unmatched.set(meaning, [row]);
    }
    const extra = [...folded].filter((message) => !unmatched.get(meaningOf(message))?.pop());
    return { missing: [...unmatched.values()].flat(), extra };
  }
}

/** A bus on a loop route calls at a stop more than once, so the key counts the calls. */
function numbered(rows: Prediction[]): Map<string, Held> {
  const timed = rows.map((row) => ({
    row,
    arrivalMs: instantMs(row.expectedArrival) ?? Number.MAX_SAFE_INTEGER,
  }));
  const calls = new Map<string, number>();
  const held = new Map<string, Held>();
  for (const { row } of timed.sort((a, b) => a.arrivalMs - b.arrivalMs)) {
    const identity = identityOf(row);
    const call = (calls.get(identity) ?? 0) + 1;
    calls.set(identity, call);
    held.set(`${identity}${call}`, { row, inGrace: false });
  }
  return held;
}

function identityOf(row: Prediction): string {
  return JSON.stringify(IDENTITY_FIELDS.map((field) => row[field] ?? ''));
}

function meaningOf(row: Prediction): string {
  const fields = Object.keys(row).filter((field) => !PASSING_FIELDS.has(field));
  return JSON.stringify(fields.sort().map((field) => [field, row[field]]));
}

function medianTimestampMs(rows: readonly Prediction[]): number | undefined {
  const instants = rows.flatMap((row) => instantMs(row.timestamp) ?? []).sort((a, b) => a - b);
  return instants[(instants.length - 1) >> 1];
}
