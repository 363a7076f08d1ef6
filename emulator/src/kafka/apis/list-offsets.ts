import { LEADER_EPOCH } from '../../log/index.ts';
import type { Partition } from '../../streams/index.ts';
import { api } from '../api.ts';
import { ListOffsets } from '../messages/records.ts';

const LATEST = -1;
const EARLIEST = -2;
const HIGHEST_TIMESTAMP = -3;

/** Finds a partition's ends, or its first message at or after a time. */
export const listOffsets = api(ListOffsets, {
  intent: ({ topics }, session) => ({ operation: 'cursor', topics, group: session.id }),
  handle: async ({ topics }, exchange) => ({
    topics: await exchange.onPartitions(topics, async (stream, { index, timestamp }) => {
      const found = await lookUp(exchange.service.partitions.get(stream, index), timestamp);
      return { offset: found?.offset, timestamp: found?.timestampMs, leaderEpoch: found && LEADER_EPOCH };
    }),
  }),
});

async function lookUp(
  partition: Partition,
  timestamp: number,
): Promise<{ offset: number; timestampMs?: number } | undefined> {
  if (timestamp === LATEST) return { offset: partition.endOffset };
  if (timestamp === EARLIEST) return { offset: (await partition.bounds()).startOffset };
  return timestamp === HIGHEST_TIMESTAMP ? partition.newestRecord() : partition.offsetAtTime(timestamp);
}
