import { CHECKPOINT_FILE, readCheckpoint } from './checkpoint.ts';
import type { Place } from './disk/disk.ts';
import { type Producers, rememberProducer } from './producers.ts';
import type { Start } from './retention.ts';
import type { Entry } from './segments/envelope.ts';
import { baseOffsetOf, emptySummary, Segment } from './segments/segment.ts';

export interface Recovered {
  start: Start;
  segments: Segment[];
  producers: Producers;
  /** Whether the checkpoint on disk is behind this. */
  hasChanged: boolean;
}

/** Finds what a log holds, from its checkpoint and from what was written after that. */
export async function recover(place: Place): Promise<Recovered> {
  const names = await place.disk.list(place.path);
  const checkpoint = names.includes(CHECKPOINT_FILE) ? await readCheckpoint(place) : undefined;
  const producers = new Map(checkpoint?.producers);
  const onDisk = names.flatMap((name) => baseOffsetOf(name) ?? []).sort((a, b) => a - b);
  const known = checkpoint?.segments ?? [];

  const firstKnownOffset = known[0]?.baseOffset ?? 0;
  for (const expired of onDisk.filter((offset) => offset < firstKnownOffset)) {
    await place.disk.remove(new Segment(place, emptySummary(expired)).path);
  }
  const newer = onDisk.filter((offset) => offset > (known.at(-1)?.baseOffset ?? -1)).map(emptySummary);
  const segments = [...known, ...newer].map((summary) => new Segment(place, summary));
  const unchecked = segments.slice(Math.max(0, known.length - 1));
  dropRemoved(place, segments, new Set(onDisk));

  let hasChanged = newer.length > 0;
  for (const segment of unchecked.filter((segment) => segments.includes(segment))) {
    const next = segments[segments.indexOf(segment) + 1];
    const { sizeBytes, endOffset } = segment.summary;
    const fileBytes = (await place.disk.sizeOf(segment.path)) ?? 0;
    if (fileBytes > sizeBytes) {
      for (const entry of await recoverTail(place, segment, fileBytes, next))
        rememberProducer(producers, entry);
      hasChanged = true;
    } else if (fileBytes < sizeBytes) {
      place.warn(`${segment.path} is damaged: it has ${fileBytes} of its ${sizeBytes} bytes`);
      // Writing there would hide the loss under zeros.
      if (!next) segments.push(new Segment(place, emptySummary(endOffset)));
    }
    if (next) segment.summary.endOffset = next.summary.baseOffset;
  }

  const baseOffset = segments[0]?.summary.baseOffset ?? 0;
  const start = checkpoint && checkpoint.start.offset > baseOffset ? checkpoint.start : undefined;
  return { start: start ?? { offset: baseOffset, position: 0 }, segments, producers, hasChanged };
}

/** Retention removes the oldest files even when the disk is too full to take a checkpoint that says so. */
function dropRemoved({ warn }: Place, segments: Segment[], onDisk: Set<number>): void {
  const removedCount = segments.findIndex(({ summary }) => onDisk.has(summary.baseOffset));
  for (const { path, summary } of segments.splice(0, Math.max(0, removedCount))) {
    warn(`${path} is gone, so its log now starts at offset ${summary.endOffset}`);
  }
}

/** Admits the entries beyond the checkpoint, and cuts off the last write if a crash tore it. */
async function recoverTail(
  place: Place,
  segment: Segment,
  fileBytes: number,
  next?: Segment,
): Promise<Entry[]> {
  const { summary } = segment;
  const scanner = segment.scanner(fileBytes);
  const found: Entry[] = [];
  const faults: number[] = [];
  let position = summary.sizeBytes;
  for await (const entry of scanner.entries(position)) {
    if (entry.position !== position) faults.push(position);
    if (!(await scanner.batchOf(entry))) faults.push(entry.position);
    found.push(entry);
    position = entry.endPosition;
  }
  if (position < fileBytes) faults.push(position);

  // Only one write is ever unsynced. A fault before it is damage to acknowledged data, and is kept.
  const syncedBytes = next ? fileBytes : (found.at(-1)?.syncedBytes ?? summary.sizeBytes);
  const damagedAt = faults.find((fault) => fault < syncedBytes);
  if (damagedAt !== undefined) place.warn(`${segment.path} is damaged at byte ${damagedAt}`);
  const tornAt = faults.find((fault) => fault >= syncedBytes) ?? fileBytes;
  const lastKept = found.findLastIndex(
    (entry) => entry.position < syncedBytes || (entry.position < tornAt && entry.batchesToFollow === 0),
  );
  const kept = found.slice(0, lastKept + 1);
  for (const entry of kept) segment.admit(entry);
  if (summary.sizeBytes < syncedBytes) {
    // The damaged entries' offsets were given out, and reach at most to the entry that follows them.
    summary.sizeBytes = syncedBytes;
    summary.endOffset = found[kept.length]?.baseOffset ?? summary.endOffset;
  }
  if (next) return kept;

  if (summary.sizeBytes < fileBytes) {
    place.warn(`Cut ${fileBytes - summary.sizeBytes} bytes of an unfinished write from ${segment.path}`);
  }
  // A killed process leaves its last write in the page cache. No reader may see it before it is synced.
  await segment.settle();
  return kept;
}
