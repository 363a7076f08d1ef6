import * as z from 'zod';
import { offsetAt, type Partition, type Service, type Stream, StreamingError } from '../../streams/index.ts';
import { type MessageRow, rowsMatching } from './rows.ts';
import { Walk } from './walk.ts';

const MAX_MERGED_PARTITIONS = 256;
/** A search returns what it has by then, so that the page shows progress and can give up. */
const SEARCH_MS = 100;

/** By partition, a place between two messages: the offset of the later one. */
const positions = z.record(z.string(), z.int().min(0));
export type Positions = z.output<typeof positions>;

export const browseQuery = z.strictObject({
  direction: z.enum(['older', 'newer']).default('older'),
  /** All of them, merged by time, if left out. */
  partition: z.int().min(0).optional(),
  /** A partition starts at its `from`, or else at the time, or else at the end that it leads away from. */
  from: positions.optional(),
  fromTimeMs: z.int().optional(),
  to: positions.optional(),
  /** The whole key. */
  key: z.string().optional(),
  /** A part of the key or the value, in any case. */
  text: z.string().max(10_000).optional(),
  limit: z.int().min(1).max(500).default(50),
});
export type BrowseQuery = z.input<typeof browseQuery>;

export interface BrowseResult {
  /** In the order of the direction. */
  rows: MessageRow[];
  from: Positions;
  /** The `from` of the call that goes on. */
  reached: Positions;
  isFinished: boolean;
  /** How many messages it looked at. */
  searched: number;
}

/** One bounded step through a stream's messages. It keeps no state: the caller brings the positions. */
export async function browse(
  partitions: Service['partitions'],
  stream: Stream,
  query: z.output<typeof browseQuery>,
): Promise<BrowseResult> {
  const chosen =
    query.partition === undefined ? partitions.of(stream) : [partitions.get(stream, query.partition)];
  if (chosen.length > MAX_MERGED_PARTITIONS) {
    throw new StreamingError(
      'invalid',
      `At most ${MAX_MERGED_PARTITIONS} partitions are shown together: choose one`,
    );
  }
  const walks = await Promise.all(chosen.map((partition) => startWalk(partition, query)));
  const from = positionsOf(walks);
  const sign = query.direction === 'older' ? -1 : 1;
  const rows: MessageRow[] = [];
  let searched = 0;
  const startedAtMs = performance.now();
  let deadlineMs = Infinity;

  while (rows.length < query.limit) {
    const empty = walks.find((walk) => walk.needsRead);
    if (empty) {
      if (performance.now() > deadlineMs) break;
      await empty.read();
      continue;
    }
    const walk = firstInTime(walks, sign);
    if (!walk) break;
    // Each step begins by reading every partition, and then gets at least as long again to make headway.
    if (searched++ === 0)
      deadlineMs = performance.now() + Math.max(SEARCH_MS, performance.now() - startedAtMs);
    const row = walk.take();
    if (row) rows.push(row);
  }
  const isFinished = walks.every((walk) => !walk.next && !walk.needsRead);
  return { rows, from, reached: positionsOf(walks), isFinished, searched };
}

async function startWalk(partition: Partition, query: z.output<typeof browseQuery>): Promise<Walk> {
  const { startOffset, endOffset } = await partition.bounds();
  const isBackwards = query.direction === 'older';
  const held = (offset: number) => Math.min(Math.max(offset, startOffset), endOffset);
  const [first, last] = isBackwards ? [endOffset, startOffset] : [startOffset, endOffset];
  const { fromTimeMs: timeMs } = query;
  const from =
    query.from?.[partition.index] ??
    (timeMs === undefined ? first : await offsetAt(partition, { type: 'AT_TIME', timeMs }));
  const rowOf = rowsMatching(query);
  return new Walk(partition, {
    from: held(from),
    to: held(query.to?.[partition.index] ?? last),
    isBackwards,
    limit: query.limit,
    rowOf: (record) => rowOf(partition.index, record),
  });
}

function firstInTime(walks: Walk[], sign: number): Walk | undefined {
  let first: Walk | undefined;
  for (const walk of walks) {
    if (!walk.next) continue;
    if (!first?.next || sign * (walk.next.timestampMs - first.next.timestampMs) < 0) first = walk;
  }
  return first;
}

function positionsOf(walks: Walk[]): Positions {
  return Object.fromEntries(walks.map((walk) => [walk.partition.index, walk.position]));
}
