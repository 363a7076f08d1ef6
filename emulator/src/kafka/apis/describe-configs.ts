import { api } from '../api.ts';
import { NODE_ID } from '../broker.ts';
import { KafkaRefusal } from '../errors.ts';
import type { Exchange } from '../exchange.ts';
import { DescribeConfigs } from '../messages/topics.ts';
import { CONFIG_SOURCE, configs, topicConfigs } from '../topic-configs.ts';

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
