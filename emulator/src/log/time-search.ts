import { decodeBatch } from './batches/decode.ts';
import type { Segment } from './segments/segment.ts';

export interface TimedOffset {
  offset: number;
  timestampMs: number;
}

/** The first record from `fromOffset` on with this timestamp or a later one. Clients set them, in any order. */
export async function firstRecordAt(
  segment: Segment,
  fromOffset: number,
  timestampMs: number,
): Promise<TimedOffset | undefined> {
  const { endOffset, maxTimestampMs = Infinity } = segment.summary;
  let offset = Math.max(fromOffset, segment.summary.baseOffset);
  if (offset >= endOffset || maxTimestampMs < timestampMs) return undefined;
  const entries = segment.entriesFrom((at) => at.baseOffset <= offset || at.earlierTimestampMs < timestampMs);
  let position: number | undefined;
  for await (const entry of entries) {
    // The record may have been in a damaged stretch, which `read` then reports.
    const followsDamage = entry.position !== (position ?? entry.position) && entry.baseOffset > offset;
    if (followsDamage) await segment.read(offset, 0);
    if (entry.endOffset > offset && entry.maxTimestampMs >= timestampMs) {
      const batches = await segment.read(entry.baseOffset, 0);
      const record = batches
        .flatMap(({ bytes }) => decodeBatch(bytes))
        .find((r) => r.timestampMs >= timestampMs);
      if (record) return { offset: record.offset, timestampMs: record.timestampMs };
    }
    position = entry.endPosition;
    offset = Math.max(offset, entry.endOffset);
  }
  if (offset < endOffset) await segment.read(offset, 0);
  return undefined;
}

export async function highestTimestampMs(segment: Segment, fromOffset: number): Promise<number> {
  if (fromOffset <= segment.summary.baseOffset) return segment.summary.maxTimestampMs ?? -Infinity;
  let highestMs = -Infinity;
  for await (const entry of segment.entriesFrom((at) => at.baseOffset <= fromOffset)) {
    if (entry.endOffset > fromOffset) highestMs = Math.max(highestMs, entry.maxTimestampMs);
  }
  return highestMs;
}
