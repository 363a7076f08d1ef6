import { payloadBytes } from '../../../log/index.ts';
import type { Stream } from '../../catalog/resources.ts';
import type { Delivery, GroupCursor } from '../../cursors/cursor.ts';
import type { RecordQuery } from '../../messages/partition.ts';
import type { GroupParts } from '../group-parts.ts';

/** Keeps a cursor small enough for an HTTP header. Further partitions wait for a commit. */
const MAX_UNCOMMITTED_PARTITIONS = 400;

/** The next messages of an instance's partitions. Each get begins with another one, so that none starves. */
export async function readShare(
  parts: GroupParts,
  stream: Stream,
  cursor: GroupCursor,
  { partitions, query }: { partitions: number[]; query: RecordQuery },
): Promise<Delivery> {
  const { group, instance, turn } = cursor;
  const uncommitted = new Map(cursor.uncommitted);
  const reads: Delivery['reads'] = [];
  const ranges = [];
  const room = { ...query };
  const lead = turn % partitions.length;
  for (const partition of [...partitions.slice(lead), ...partitions.slice(0, lead)]) {
    if (room.limit <= 0 || room.maxBytes <= 0) break;
    if (uncommitted.size >= MAX_UNCOMMITTED_PARTITIONS && !uncommitted.has(partition)) continue;
    const resumeOffset = parts.groups.resumeOffset(stream, group, partition) ?? 0;
    const offset = Math.max(resumeOffset, uncommitted.get(partition) ?? 0);
    const records = await parts.partitions.get(stream, partition).readRecords(offset, room);
    const [first, last] = [records.at(0), records.at(-1)];
    if (!first || !last) continue;
    reads.push({ partition, records });
    ranges.push({ partition, firstOffset: first.offset, lastOffset: last.offset });
    uncommitted.set(partition, last.offset + 1);
    room.limit -= records.length;
    room.maxBytes -= records.reduce((sum, record) => sum + payloadBytes(record), 0);
  }

  // Only now, since a later partition could still have failed the whole get.
  for (const range of ranges) {
    await parts.deliveries.delivered(stream, { group, member: instance, via: 'rest', ...range });
  }
  return { reads, next: { ...cursor, uncommitted: [...uncommitted], turn: turn + 1 } };
}
