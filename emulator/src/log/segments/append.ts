import { type Batch, stamp } from '../batches/header.ts';
import { type Entry, encodeEnvelope, entryOf } from './envelope.ts';
import type { SegmentSummary } from './segment.ts';

const MAX_SEGMENT_BYTES = 32 * 1024 * 1024;
/** Retention frees whole files, so even a slow stream must start new ones. */
const MAX_SEGMENT_AGE_MS = 60 * 60 * 1000;

export interface AppendOptions {
  appendedAtMs: number;
  /** The most offsets that one segment covers, unless a single append has more. */
  maxSegmentOffsets: number;
  /** Leaves a gap before the first batch. */
  skipOffsets?: number;
  /** Kept beside each batch, so that a write that spans logs can be found after a crash. */
  writeId?: number;
}

export interface Append extends AppendOptions {
  batches: Batch[];
}

export function isFull(segment: SegmentSummary, next: Append): boolean {
  const addedOffsets = next.batches.reduce((sum, batch) => sum + batch.recordCount, next.skipOffsets ?? 0);
  return (
    segment.sizeBytes > 0 &&
    (segment.sizeBytes >= MAX_SEGMENT_BYTES ||
      segment.endOffset - segment.baseOffset + addedOffsets > next.maxSegmentOffsets ||
      next.appendedAtMs - (segment.firstAppendedAtMs ?? -Infinity) >= MAX_SEGMENT_AGE_MS)
  );
}

/** Gives offsets and envelopes to as many appends as the segment has room for. None is split. */
export function layOut(segment: SegmentSummary, appends: Append[], notBeforeMs = -Infinity) {
  const buffers: Buffer[] = [];
  const entries: Entry[] = [];
  const firstOffsets: number[] = [];
  const grown = { ...segment };
  // Append times never go back, though the clock may: retention searches by them.
  let appendedAtMs = notBeforeMs;
  for (const append of appends) {
    if (isFull(grown, append)) break;
    appendedAtMs = Math.max(appendedAtMs, append.appendedAtMs);
    grown.firstAppendedAtMs ??= appendedAtMs;
    grown.endOffset += append.skipOffsets ?? 0;
    firstOffsets.push(grown.endOffset);
    for (const [index, { bytes, maxTimestampMs }] of append.batches.entries()) {
      const envelope = {
        syncedBytes: segment.sizeBytes,
        batchesToFollow: append.batches.length - index - 1,
        appendedAtMs,
        maxTimestampMs,
        writeId: append.writeId ?? 0,
      };
      stamp(bytes, grown.endOffset);
      const entry = entryOf(envelope, bytes, grown.sizeBytes);
      buffers.push(encodeEnvelope(envelope, bytes, entry.position), bytes);
      entries.push(entry);
      grown.endOffset = entry.endOffset;
      grown.sizeBytes = entry.endPosition;
    }
  }
  return { buffers, entries, firstOffsets };
}
