import { LEADER_EPOCH } from '../../log/index.ts';
import { api } from '../api.ts';
import { checkLeaderEpoch } from '../topics.ts';
import { message } from '../wire/message.ts';
import { errorCode, throttleTimeMs } from '../wire/shared-fields.ts';
import { int32, int64, list, string } from '../wire/types.ts';

// v3 adds the replica id, and v4 only changes the encoding.
export const OffsetForLeaderEpoch = message({
  name: 'OffsetForLeaderEpoch',
  key: 23,
  versions: [2, 4],
  flexibleSince: 4,
  request: {
    replicaId: int32.since(3),
    topics: list({
      name: string,
      partitions: list({ index: int32, currentLeaderEpoch: int32, leaderEpoch: int32 }),
    }),
  },
  response: {
    throttleTimeMs,
    topics: list({
      name: string,
      partitions: list({ errorCode, index: int32, leaderEpoch: int32.or(-1), endOffset: int64.or(-1) }),
    }),
  },
});

/** Tells a consumer whether the log was cut under it. There is one epoch, which ends where the log does. */
export const offsetForLeaderEpoch = api(OffsetForLeaderEpoch, {
  intent: ({ topics }) => ({ operation: 'metadata', topics }),
  handle: async ({ topics }, exchange) => ({
    topics: await exchange.onPartitions(topics, (stream, { index, currentLeaderEpoch, leaderEpoch }) => {
      checkLeaderEpoch(currentLeaderEpoch);
      const { endOffset } = exchange.service.partitions.get(stream, index);
      // As in Kafka, an epoch that never was has no end.
      return leaderEpoch === LEADER_EPOCH ? { leaderEpoch, endOffset } : {};
    }),
  }),
});
