import { api } from '../api.ts';
import { NODE_ID } from '../broker.ts';
import { KafkaRefusal } from '../errors.ts';
import type { Exchange } from '../exchange.ts';
import { CONFIG_SOURCE, configs, topicConfigs } from '../topic-configs.ts';
import { message } from '../wire/message.ts';
import { errorCode, errorMessage, throttleTimeMs } from '../wire/shared-fields.ts';
import { boolean, int8, list, nullableArray, nullableString, string } from '../wire/types.ts';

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

const TOPIC = 2;
const BROKER = 4;

/** A topic's configs are its stream's. The broker's are the pool's Kafka settings. */
export const describeConfigs = api(DescribeConfigs, {
  intent: ({ resources }) => ({ operation: 'admin', topics: resources.filter(({ type }) => type === TOPIC) }),
  async handle({ resources }, exchange) {
    const describe = async ({ type, name, keys }: (typeof resources)[number]) => {
      const wanted = (all: ReturnType<typeof configs>) => ({
        configs: keys?.length ? all.filter((config) => keys.includes(config.name)) : all,
      });
      const result =
        type === TOPIC
          ? exchange.onTopic(name, (stream) => wanted(topicConfigs(stream, exchange.service.limits)))
          : exchange.attempt(() => wanted(brokerConfigs(type, exchange)));
      return { type, name, ...(await result) };
    };
    return { resources: await Promise.all(resources.map(describe)) };
  },
});

function brokerConfigs(type: number, { service: { streams, limits }, session }: Exchange) {
  if (type !== BROKER) throw new KafkaRefusal('INVALID_REQUEST', 'Only topics and the broker have configs.');
  const pool = session.pool();
  const { partitions, retentionInHours } = streams.topicDefaults(pool);
  return configs(CONFIG_SOURCE.default, {
    'auto.create.topics.enable': pool.kafkaSettings.autoCreateTopicsEnable || limits.profile === 'open',
    'broker.id': NODE_ID,
    'default.replication.factor': 1,
    'log.retention.hours': retentionInHours,
    'message.max.bytes': limits.requestBytes,
    'num.partitions': partitions,
  });
}
