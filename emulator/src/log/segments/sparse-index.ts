import type { Entry } from './envelope.ts';

export const INDEX_INTERVAL_BYTES = 8 * 1024;
/** A damaged batch may have held any time, so no search by time passes over it. */
export const UNKNOWN_TIMESTAMP_MS = Number.MAX_VALUE;

/** A place to start scanning from. No field ever falls from one landmark to the next. */
export interface Landmark {
  position: number;
  baseOffset: number;
  endOffset: number;
  appendedAtMs: number;
  /** The highest timestamp of all that comes before it in the segment. */
  earlierTimestampMs: number;
}

/** Where to look in a segment. It lives in memory alone, and is made again from the file when needed. */
export class SparseIndex {
  readonly #landmarks: Landmark[] = [];
  #maxTimestampMs = -Infinity;
  /** How much of the file has been indexed. */
  coveredBytes = 0;

  add({
    position,
    endPosition,
    baseOffset,
    endOffset,
    appendedAtMs,
    maxTimestampMs,
    followsDamage,
  }: Entry): void {
    if (followsDamage) this.#maxTimestampMs = UNKNOWN_TIMESTAMP_MS;
    if (position >= (this.#landmarks.at(-1)?.position ?? -Infinity) + INDEX_INTERVAL_BYTES) {
      this.#landmarks.push({
        position,
        baseOffset,
        endOffset,
        appendedAtMs,
        earlierTimestampMs: this.#maxTimestampMs,
      });
    }
    this.#maxTimestampMs = Math.max(this.#maxTimestampMs, maxTimestampMs);
    this.coveredBytes = endPosition;
  }

  /** The position of the last landmark that passes, or the start of the file. */
  lastPosition(passes: (landmark: Landmark) => boolean): number {
    return this.#landmarks[countLeading(this.#landmarks, passes) - 1]?.position ?? 0;
  }
}

/** A binary search: how many items pass, given that those which do come first. */
export function countLeading<Item>(items: readonly Item[], passes: (item: Item) => boolean): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}
