// Groups' committed offsets, and their administration.
import { message } from '../wire/message.ts';
import {
  array,
  boolean,
  bytes,
  int32,
  int64,
  list,
  nullableArray,
  nullableString,
  string,
  struct,
} from '../wire/types.ts';
import { authorizedOperations, errorCode, throttleTimeMs } from './shared-fields.ts';

export const OffsetCommit = message({
  name: 'OffsetCommit',
  key: 8,
  versions: [1, 8],
  flexibleSince: 8,
  request: {
    groupId: string,
    generation: int32,
    memberId: string,
    instanceId: nullableString.since(7),
    retentionTimeMs: int64.since(2).until(4),
    topics: list({
      name: string,
      partitions: list({
        index: int32,
        offset: int64,
        leaderEpoch: int32.since(6).or(-1),
        commitTimeMs: int64.until(1),
        metadata: nullableString,
      }),
    }),
  },
  response: {
    throttleTimeMs: throttleTimeMs.since(3),
    topics: list({ name: string, partitions: list({ index: int32, errorCode }) }),
  },
});

const wantedTopics = nullableArray(struct({ name: string, partitions: array(int32) }));
const committedTopics = list({
  name: string,
  partitions: list({
    index: int32,
    offset: int64.or(-1),
    leaderEpoch: int32.since(5).or(-1),
    metadata: nullableString.or(''),
    errorCode,
  }),
});

export const OffsetFetch = message({
  name: 'OffsetFetch',
  key: 9,
  versions: [1, 8],
  flexibleSince: 6,
  request: {
    groupId: string.until(7),
    topics: wantedTopics.until(7),
    groups: list({ groupId: string, topics: wantedTopics }).since(8),
    requireStable: boolean.since(7),
  },
  response: {
    throttleTimeMs: throttleTimeMs.since(3),
    topics: committedTopics.until(7).or([]),
    errorCode: errorCode.since(2).until(7),
    groups: list({ groupId: string, topics: committedTopics, errorCode }).since(8).or([]),
  },
});

export const DescribeGroups = message({
  name: 'DescribeGroups',
  key: 15,
  versions: [0, 5],
  flexibleSince: 5,
  request: { groupIds: array(string), includeAuthorizedOperations: boolean.since(3) },
  response: {
    throttleTimeMs: throttleTimeMs.since(1),
    groups: list({
      errorCode,
      groupId: string,
      state: string.or(''),
      protocolType: string.or(''),
      protocol: string.or(''),
      members: list({
        memberId: string,
        instanceId: nullableString.since(4),
        clientId: string,
        clientHost: string,
        metadata: bytes,
        assignment: bytes,
      }).or([]),
      authorizedOperations: authorizedOperations.since(3),
    }),
  },
});

export const ListGroups = message({
  name: 'ListGroups',
  key: 16,
  versions: [0, 4],
  flexibleSince: 3,
  request: { states: array(string).since(4) },
  response: {
    throttleTimeMs: throttleTimeMs.since(1),
    errorCode,
    groups: list({ groupId: string, protocolType: string, state: string.since(4) }).or([]),
  },
});

export const DeleteGroups = message({
  name: 'DeleteGroups',
  key: 42,
  versions: [0, 2],
  flexibleSince: 2,
  request: { groupIds: array(string) },
  response: { throttleTimeMs, groups: list({ groupId: string, errorCode }) },
});
