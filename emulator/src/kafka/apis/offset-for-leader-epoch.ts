import { LEADER_EPOCH } from '../../log/index.ts';
import { api } from '../api.ts';
import { OffsetForLeaderEpoch } from '../messages/records.ts';

/** Tells a consumer whether the log was cut under it. There is one epoch, which ends where the log does. */
export const offsetForLeaderEpoch = api(OffsetForLeaderEpoch, {
  intent: ({ topics }) => ({ operation: 'metadata', topics }),
  handle: async ({ topics }, exchange) => ({
    topics: await exchange.onPartitions(topics, (stream, { index }) => ({
      leaderEpoch: LEADER_EPOCH,
      endOffset: exchange.service.partitions.get(stream, index).endOffset,
    })),
  }),
});
