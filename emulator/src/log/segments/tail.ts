import type { Entry } from './envelope.ts';
import type { Segment } from './segment.ts';
import { UNKNOWN_TIMESTAMP_MS } from './sparse-index.ts';

interface Tail {
  fileBytes: number;
  /** The others were synced before the next one was made. */
  isLast: boolean;
  warn(message: string): void;
}

/** Admits the entries beyond the checkpoint, and cuts off what a crash tore. */
export async function recoverTail(segment: Segment, { fileBytes, isLast, warn }: Tail): Promise<Entry[]> {
  const { summary, path } = segment;
  const { entries, faults } = await inspect(segment, fileBytes);

  // The last entry says how much was synced. A fault before that is damage to acknowledged data, and is kept.
  const syncedBytes = isLast ? (entries.at(-1)?.syncedBytes ?? summary.sizeBytes) : fileBytes;
  const damagedAt = faults.find((position) => position < syncedBytes);
  if (damagedAt !== undefined) {
    warn(`${path} is damaged at byte ${damagedAt}`);
    summary.maxTimestampMs = UNKNOWN_TIMESTAMP_MS;
  }
  const tornAt = faults.find((position) => position >= syncedBytes) ?? fileBytes;
  const lastKept = entries.findLastIndex(
    ({ position, batchesToFollow }) => position < syncedBytes || (position < tornAt && batchesToFollow === 0),
  );
  const kept = entries.slice(0, lastKept + 1);
  for (const entry of kept) segment.admit(entry);
  if (summary.sizeBytes < syncedBytes) {
    // The damaged entries' offsets and times are lost, but reach at most to those of the entry that follows.
    const following = entries[kept.length];
    summary.sizeBytes = syncedBytes;
    summary.endOffset = following?.baseOffset ?? summary.endOffset;
    summary.lastAppendedAtMs = following?.appendedAtMs ?? summary.lastAppendedAtMs;
    summary.firstAppendedAtMs ??= summary.lastAppendedAtMs;
  }
  if (!isLast) return kept;

  const cutBytes = fileBytes - summary.sizeBytes;
  if (cutBytes > 0) warn(`Cutting ${cutBytes} bytes of an unfinished write from ${path}`);
  // A killed process leaves its last write in the page cache. No reader may see it before it is synced.
  await segment.settle();
  return kept;
}

/** The entries with sound heads, and the position of each thing that is wrong. */
async function inspect(segment: Segment, fileBytes: number): Promise<{ entries: Entry[]; faults: number[] }> {
  const scanner = segment.scanner(fileBytes);
  const entries: Entry[] = [];
  const faults: number[] = [];
  let position = segment.summary.sizeBytes;
  for await (const entry of scanner.entries(position)) {
    if (entry.followsDamage) faults.push(position);
    if (!(await scanner.batchOf(entry))) faults.push(entry.position);
    entries.push(entry);
    position = entry.endPosition;
  }
  if (position < fileBytes) faults.push(position);
  return { entries, faults };
}
