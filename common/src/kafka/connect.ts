import type {
  ConsumerGlobalConfig,
  KafkaConsumer,
  Producer,
  ProducerGlobalConfig,
  ProducerTopicConfig,
} from '@confluentinc/kafka-javascript';
import { kafkaConnection, loadKafkaClient } from './client.ts';
import { KafkaConnection, type KafkaContext, patiently } from './connection.ts';

/** A mistyped name must not become a stream. */
const NO_AUTO_CREATION = { 'allow.auto.create.topics': false };

/** Its delivery reports arrive without polling. The topic need not exist. */
export async function connectProducer(
  context: KafkaContext,
  config: ProducerGlobalConfig & ProducerTopicConfig = {},
): Promise<KafkaConnection<Producer>> {
  const { Producer } = await loadKafkaClient();
  const all = { ...kafkaConnection(context.settings), ...NO_AUTO_CREATION, ...config };
  const connection = await connect(() => new Producer({ ...all }), context);
  connection.client.setPollInBackground(true);
  return connection;
}

/** It goes to the oldest message when its offset is not held. The topic need not exist. */
export async function connectConsumer(
  context: KafkaContext,
  config: ConsumerGlobalConfig,
): Promise<KafkaConnection<KafkaConsumer>> {
  const { KafkaConsumer } = await loadKafkaClient();
  const all = { ...kafkaConnection(context.settings), ...NO_AUTO_CREATION, ...config };
  return connect(() => new KafkaConsumer(all, { 'auto.offset.reset': 'earliest' }), context);
}

/** Each attempt has a new client, because one that is connected twice reports every event twice. */
function connect<Client extends Producer | KafkaConsumer>(create: () => Client, context: KafkaContext) {
  const lookUp = { topic: context.settings.KAFKA_TOPIC, allTopics: false };
  return patiently(async (timeoutMs) => {
    const connection = new KafkaConnection(create(), context);
    try {
      await connection.askOnce(
        (timeout, done) => connection.client.connect({ ...lookUp, timeout }, done),
        timeoutMs,
      );
      return connection;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }, context);
}
