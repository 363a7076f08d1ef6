// Writing to partitions, and reading from them.
import { message } from '../wire/message.ts';
import {
  array,
  int8,
  int16,
  int32,
  int64,
  list,
  NO_UUID,
  nullableArray,
  nullableString,
  records,
  string,
  struct,
  uuid,
} from '../wire/types.ts';
import { errorCode, errorMessage, throttleTimeMs } from './shared-fields.ts';

export const Produce = message({
  name: 'Produce',
  key: 0,
  versions: [3, 9],
  flexibleSince: 9,
  request: {
    transactionalId: nullableString,
    acks: int16,
    timeoutMs: int32,
    topics: list({ name: string, partitions: list({ index: int32, records }) }),
  },
  response: {
    topics: list({
      name: string,
      partitions: list({
        index: int32,
        errorCode,
        baseOffset: int64.or(-1),
        logAppendTimeMs: int64.or(-1),
        logStartOffset: int64.since(5).or(-1),
        recordErrors: list({ batchIndex: int32, errorMessage }).since(8).or([]),
        errorMessage: errorMessage.since(8),
      }),
    }),
    throttleTimeMs,
  },
});

export const InitProducerId = message({
  name: 'InitProducerId',
  key: 22,
  versions: [0, 4],
  flexibleSince: 2,
  request: {
    transactionalId: nullableString,
    transactionTimeoutMs: int32,
    producerId: int64.since(3).or(-1),
    producerEpoch: int16.since(3).or(-1),
  },
  response: { throttleTimeMs, errorCode, producerId: int64.or(-1), producerEpoch: int16.or(-1) },
});

// @platformatic/kafka fetches by id whenever Metadata gives one, so it needs version 13.
const fetchedTopic = { name: string.until(12), id: uuid.since(13).or(NO_UUID) };

export const Fetch = message({
  name: 'Fetch',
  key: 1,
  versions: [4, 13],
  flexibleSince: 12,
  request: {
    replicaId: int32,
    maxWaitMs: int32,
    minBytes: int32,
    maxBytes: int32,
    isolationLevel: int8,
    sessionId: int32.since(7),
    sessionEpoch: int32.since(7).or(-1),
    topics: list({
      ...fetchedTopic,
      partitions: list({
        index: int32,
        currentLeaderEpoch: int32.since(9).or(-1),
        offset: int64,
        lastFetchedEpoch: int32.since(12).or(-1),
        logStartOffset: int64.since(5).or(-1),
        maxBytes: int32,
      }),
    }),
    forgottenTopics: list({ ...fetchedTopic, partitions: array(int32) }).since(7),
    rackId: string.since(11),
  },
  response: {
    throttleTimeMs,
    errorCode: errorCode.since(7),
    sessionId: int32.since(7).or(0),
    topics: list({
      ...fetchedTopic,
      partitions: list({
        index: int32,
        errorCode,
        highWatermark: int64.or(-1),
        lastStableOffset: int64.or(-1),
        logStartOffset: int64.since(5).or(-1),
        abortedTransactions: nullableArray(struct({ producerId: int64, firstOffset: int64 })).or([]),
        preferredReadReplica: int32.since(11).or(-1),
        records,
      }),
    }),
  },
});

export const ListOffsets = message({
  name: 'ListOffsets',
  key: 2,
  versions: [1, 7],
  flexibleSince: 6,
  request: {
    replicaId: int32,
    isolationLevel: int8.since(2),
    topics: list({
      name: string,
      partitions: list({ index: int32, currentLeaderEpoch: int32.since(4).or(-1), timestamp: int64 }),
    }),
  },
  response: {
    throttleTimeMs: throttleTimeMs.since(2),
    topics: list({
      name: string,
      partitions: list({
        index: int32,
        errorCode,
        timestamp: int64.or(-1),
        offset: int64.or(-1),
        leaderEpoch: int32.since(4).or(-1),
      }),
    }),
  },
});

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
