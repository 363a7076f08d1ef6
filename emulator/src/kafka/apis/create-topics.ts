import { api } from '../api.ts';
import { NODE_ID } from '../broker.ts';
import { KafkaRefusal } from '../errors.ts';
import type { Exchange } from '../exchange.ts';
import { retentionInHoursOf, topicConfigs } from '../topic-configs.ts';
import { topicIdOf } from '../topics.ts';
import type { RequestOf } from '../wire/message.ts';
import { message } from '../wire/message.ts';
import { errorCode, errorMessage, throttleTimeMs } from '../wire/shared-fields.ts';
import {
  array,
  boolean,
  int8,
  int16,
  int32,
  list,
  NO_UUID,
  nullableString,
  string,
  uuid,
} from '../wire/types.ts';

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

type NewTopic = RequestOf<typeof CreateTopics>['topics'][number];

/** Makes streams in the client's pool. Any replication factor is accepted, as the service chooses its own. */
export const createTopics = api(CreateTopics, {
  errors: { invalid: 'INVALID_TOPIC' },
  intent: () => ({ operation: 'admin' }),
  async handle(request, exchange) {
    const topics = [];
    for (const topic of request.topics) {
      topics.push({
        name: topic.name,
        ...(await exchange.attempt(() => create(topic, request.validateOnly, exchange))),
      });
    }
    return { topics };
  },
});

async function create(topic: NewTopic, validateOnly: boolean, { service, session }: Exchange) {
  const pool = session.pool();
  const defaults = service.streams.topicDefaults(pool);
  const partitions = partitionCountOf(topic) ?? defaults.partitions;
  const retentionInHours = retentionInHoursOf(topic.configs) ?? defaults.retentionInHours;
  const details = { name: topic.name, poolId: pool.id, partitions, retentionInHours };
  const shape = { partitionCount: partitions, replicationFactor: 1 };
  service.streams.checkNew(pool, details);
  if (validateOnly) return shape;
  const { resource } = await service.streams.create(details);
  return { ...shape, id: topicIdOf(resource), configs: topicConfigs(resource, service.limits) };
}

/** -1 leaves a number to the broker. */
function partitionCountOf({
  name,
  partitionCount,
  replicationFactor,
  assignments,
}: NewTopic): number | undefined {
  if (replicationFactor < 1 && replicationFactor !== -1) {
    throw new KafkaRefusal(
      'INVALID_REPLICATION_FACTOR',
      `${name} cannot have ${replicationFactor} replicas.`,
    );
  }
  if (assignments.some(({ brokerIds }) => brokerIds.some((id) => id !== NODE_ID))) {
    throw new KafkaRefusal('INVALID_REPLICA_ASSIGNMENT', `The only broker is ${NODE_ID}.`);
  }
  if (partitionCount === -1) return assignments.length || undefined;
  if (partitionCount < 1)
    throw new KafkaRefusal('INVALID_PARTITIONS', `${name} cannot have ${partitionCount} partitions.`);
  return partitionCount;
}
