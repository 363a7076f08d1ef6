// Clients set timestamps, so they come in any order.
import { decodeBatch } from '../batches/decode.ts';
import type { Segment } from './segment.ts';
import type { SegmentList } from './segment-list.ts';

export interface TimedOffset {
  offset: number;
  timestampMs: number;
}

/** The first record held that has this timestamp or a later one. */
export async function firstRecordAt(
  segments: SegmentList,
  timestampMs: number,
): Promise<TimedOffset | undefined> {
  for (const segment of segments.all) {
    if ((segment.summary.maxTimestampMs ?? Infinity) < timestampMs) continue;
    const fromOffset = Math.max(segments.start.offset, segment.summary.baseOffset);
    const offset = await firstCandidate(segments.use(segment), fromOffset, timestampMs);
    if (offset >= segment.summary.endOffset) continue;
    const batches = await segment.read(offset, 0);
    const found = batches
      .flatMap(({ bytes }) => decodeBatch(bytes))
      .find((it) => it.timestampMs >= timestampMs);
    if (found) return { offset: found.offset, timestampMs: found.timestampMs };
  }
  return undefined;
}

/** The offset of the first batch that reaches the time, or of damage that may hide one. */
async function firstCandidate(segment: Segment, fromOffset: number, timestampMs: number): Promise<number> {
  const entries = segment.entriesFrom(
    (at) => at.baseOffset <= fromOffset || at.earlierTimestampMs < timestampMs,
  );
  let offset = fromOffset;
  for await (const entry of entries) {
    if (entry.followsDamage && entry.baseOffset > offset) break;
    if (entry.endOffset > offset && entry.maxTimestampMs >= timestampMs) return entry.baseOffset;
    offset = Math.max(offset, entry.endOffset);
  }
  return offset;
}

export async function highestTimestampMs({ all, start }: SegmentList): Promise<number> {
  const [first, ...others] = all;
  let highestMs = others.reduce((ms, { summary }) => Math.max(ms, summary.maxTimestampMs ?? ms), -Infinity);
  // The first segment's summary counts its expired batches too.
  for await (const entry of first?.entriesFrom((at) => at.baseOffset <= start.offset) ?? []) {
    if (entry.endOffset > start.offset) highestMs = Math.max(highestMs, entry.maxTimestampMs);
  }
  return highestMs;
}
