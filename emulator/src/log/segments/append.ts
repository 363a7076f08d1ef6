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

/** Gives offsets and envelopes to the appends of one write. */
export class Layout {
  readonly entries: Entry[] = [];
  sizeBytes = 0;
  readonly #buffers: Buffer[] = [];
  #buffersPosition: number;

  /** `summary` is the segment with all that has been written to it, synced or not. It grows with each append. */
  constructor(
    readonly summary: SegmentSummary,
    private readonly syncedBytes: number,
  ) {
    this.#buffersPosition = summary.sizeBytes;
  }

  /** Returns the first offset. With `isUnfinished`, the next call's batches belong to the same append. */
  add(append: Omit<Append, 'maxSegmentOffsets'>, isUnfinished = false): number {
    const { summary } = this;
    // Append times never go back, though the clock may at a restart: retention searches by them.
    const appendedAtMs = Math.max(summary.lastAppendedAtMs ?? -Infinity, append.appendedAtMs);
    summary.firstAppendedAtMs ??= appendedAtMs;
    summary.lastAppendedAtMs = appendedAtMs;
    summary.endOffset += append.skipOffsets ?? 0;
    const firstOffset = summary.endOffset;
    for (const [index, { bytes, maxTimestampMs }] of append.batches.entries()) {
      const envelope = {
        syncedBytes: this.syncedBytes,
        batchesToFollow: append.batches.length - index - (isUnfinished ? 0 : 1),
        appendedAtMs,
        maxTimestampMs,
        writeId: append.writeId ?? 0,
      };
      stamp(bytes, summary.endOffset);
      const entry = entryOf(envelope, bytes, summary.sizeBytes);
      this.#buffers.push(encodeEnvelope(envelope, bytes, entry.position), bytes);
      this.entries.push(entry);
      this.sizeBytes += entry.endPosition - entry.position;
      summary.endOffset = entry.endOffset;
      summary.sizeBytes = entry.endPosition;
    }
    return firstOffset;
  }

  /** What has been added since the last call, and where in the file it goes. */
  takeBuffers(): [position: number, buffers: Buffer[]] {
    const position = this.#buffersPosition;
    this.#buffersPosition = this.summary.sizeBytes;
    return [position, this.#buffers.splice(0)];
  }
}
