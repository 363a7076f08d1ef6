// Finding, making and deleting topics.
import { message } from '../wire/message.ts';
import {
  array,
  boolean,
  int8,
  int16,
  int32,
  list,
  NO_UUID,
  nullableArray,
  nullableString,
  string,
  struct,
  uuid,
} from '../wire/types.ts';
import { authorizedOperations, errorCode, errorMessage, throttleTimeMs } from './shared-fields.ts';

export const Metadata = message({
  name: 'Metadata',
  key: 3,
  versions: [0, 12],
  flexibleSince: 9,
  request: {
    topics: nullableArray(struct({ id: uuid.since(10), name: nullableString })),
    allowAutoCreation: boolean.since(4).or(true),
    includeClusterAuthorizedOperations: boolean.since(8).until(10),
    includeTopicAuthorizedOperations: boolean.since(8),
  },
  response: {
    throttleTimeMs: throttleTimeMs.since(3),
    brokers: list({ nodeId: int32, host: string, port: int32, rack: nullableString.since(1).or(null) }),
    clusterId: nullableString.since(2),
    controllerId: int32.since(1),
    topics: list({
      errorCode,
      name: nullableString,
      id: uuid.since(10).or(NO_UUID),
      isInternal: boolean.since(1).or(false),
      partitions: list({
        errorCode,
        index: int32,
        leaderId: int32,
        leaderEpoch: int32.since(7),
        replicas: array(int32),
        inSyncReplicas: array(int32),
        offlineReplicas: array(int32).since(5).or([]),
      }).or([]),
      authorizedOperations: authorizedOperations.since(8),
    }),
    authorizedOperations: authorizedOperations.since(8).until(10),
  },
});

export const CreateTopics = message({
  name: 'CreateTopics',
  key: 19,
  versions: [0, 7],
  flexibleSince: 5,
  request: {
    topics: list({
      name: string,
      partitionCount: int32,
      replicationFactor: int16,
      assignments: list({ index: int32, brokerIds: array(int32) }),
      configs: list({ name: string, value: nullableString }),
    }),
    timeoutMs: int32,
    validateOnly: boolean.since(1),
  },
  response: {
    throttleTimeMs: throttleTimeMs.since(2),
    topics: list({
      name: string,
      id: uuid.since(7).or(NO_UUID),
      errorCode,
      errorMessage: errorMessage.since(1),
      partitionCount: int32.since(5).or(-1),
      replicationFactor: int16.since(5).or(-1),
      configs: list({
        name: string,
        value: nullableString,
        readOnly: boolean,
        source: int8,
        isSensitive: boolean.or(false),
      })
        .since(5)
        .or([]),
    }),
  },
});

export const DeleteTopics = message({
  name: 'DeleteTopics',
  key: 20,
  versions: [0, 6],
  flexibleSince: 4,
  request: {
    topics: list({ name: nullableString, id: uuid }).since(6),
    names: array(string).until(5),
    timeoutMs: int32,
  },
  response: {
    throttleTimeMs: throttleTimeMs.since(1),
    topics: list({ name: nullableString, id: uuid.since(6), errorCode, errorMessage: errorMessage.since(5) }),
  },
});

export const DescribeConfigs = message({
  name: 'DescribeConfigs',
  key: 32,
  versions: [0, 4],
  flexibleSince: 4,
  request: {
    resources: list({ type: int8, name: string, keys: nullableArray(string) }),
    includeSynonyms: boolean.since(1),
    includeDocumentation: boolean.since(3),
  },
  response: {
    throttleTimeMs,
    resources: list({
      errorCode,
      errorMessage,
      type: int8,
      name: string,
      configs: list({
        name: string,
        value: nullableString,
        readOnly: boolean,
        isDefault: boolean.until(0).or(false),
        source: int8.since(1),
        isSensitive: boolean.or(false),
        synonyms: list({ name: string, value: nullableString, source: int8 }).since(1).or([]),
        type: int8.since(3).or(0),
        documentation: nullableString.since(3).or(null),
      }).or([]),
    }),
  },
});
