import type { Segment } from './segment.ts';

/** Where a log begins, which may be part of the way into its first segment. */
export interface Start {
  offset: number;
  position: number;
  /** Of the batch there, when that is not the segment's first. */
  appendedAtMs?: number;
}

export interface Expiry {
  appendedUpToMs: number;
  keepFromOffset?: number;
}

/**
 * Where the log would begin without the batches that are due: at the end of the last of them.
 * A gap that follows stays in the log, so that a reader who has read them all has not fallen behind.
 */
export async function startAfter(all: readonly Segment[], start: Start, expiry: Expiry): Promise<Start> {
  const { appendedUpToMs, keepFromOffset = Infinity } = expiry;
  const isDue = (endOffset: number, appendedAtMs: number) =>
    appendedAtMs <= appendedUpToMs && endOffset <= keepFromOffset;

  let next = start;
  for (const [index, segment] of all.entries()) {
    // A segment too damaged to tell its own age is as old as the next one.
    const nextAtMs = all[index + 1]?.summary.firstAppendedAtMs ?? Infinity;
    const {
      baseOffset,
      endOffset,
      firstAppendedAtMs = nextAtMs,
      lastAppendedAtMs = nextAtMs,
    } = segment.summary;
    if (endOffset <= next.offset) continue;
    if (isDue(endOffset, lastAppendedAtMs)) {
      next = { offset: endOffset, position: 0 };
      continue;
    }
    if (!isDue(baseOffset + 1, firstAppendedAtMs)) break;
    for await (const entry of segment.entriesFrom((at) => isDue(at.endOffset, at.appendedAtMs))) {
      if (entry.endOffset <= next.offset) continue;
      if (!isDue(entry.endOffset, entry.appendedAtMs)) return { ...next, appendedAtMs: entry.appendedAtMs };
      next = { offset: entry.endOffset, position: entry.endPosition, appendedAtMs: lastAppendedAtMs };
    }
    break;
  }
  return next;
}
