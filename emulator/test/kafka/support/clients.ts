import { readFileSync } from 'node:fs';
import { KafkaJS as Confluent, RdKafka } from '@confluentinc/kafka-javascript';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { onTestFinished, vi } from 'vitest';
import { TOPIC } from './broker.ts';

async function connected(client) {
  onTestFinished(() => client.disconnect());
  await client.connect();
  return client;
}

/** KafkaJS with no retries, so that a test sees each answer as it was given. */
export function kafkajs(env, overrides = {}) {
  const retry = { retries: 0, restartOnFailure: async () => false };
  const kafka = new Kafka({
    brokers: [env.KAFKA_BOOTSTRAP_SERVERS],
    ssl: { ca: readFileSync(env.KAFKA_SSL_CA_LOCATION) },
    sasl: { mechanism: 'plain', username: env.KAFKA_USERNAME, password: env.KAFKA_PASSWORD },
    logLevel: logLevel.NOTHING,
    connectionTimeout: 30_000,
    retry,
    ...overrides,
  });
  return {
    admin: () => connected(kafka.admin()),
    producer: (options) =>
      connected(kafka.producer({ retry, createPartitioner: Partitioners.DefaultPartitioner, ...options })),
    consumer: (options) =>
      connected(kafka.consumer({ groupId: 'readers', maxWaitTimeInMs: 50, retry, ...options })),
  };
}

function librdkafkaSettings(env) {
  return {
    'bootstrap.servers': env.KAFKA_BOOTSTRAP_SERVERS,
    'security.protocol': 'sasl_ssl',
    'sasl.mechanisms': 'PLAIN',
    'sasl.username': env.KAFKA_USERNAME,
    'sasl.password': env.KAFKA_PASSWORD,
    'ssl.ca.location': env.KAFKA_SSL_CA_LOCATION,
    'reconnect.backoff.ms': 10,
    log_level: 0,
  };
}

/** librdkafka, which retries as it does for users. */
export function confluent(env) {
  const kafka = new Confluent.Kafka(librdkafkaSettings(env));
  return {
    admin: () => connected(kafka.admin()),
    producer: (settings) =>
      connected(kafka.producer({ 'linger.ms': 0, 'retry.backoff.ms': 10, ...settings })),
    consumer: (settings) =>
      connected(
        kafka.consumer({
          'group.id': 'readers',
          'auto.offset.reset': 'earliest',
          'enable.auto.commit': false,
          'heartbeat.interval.ms': 100,
          'fetch.wait.max.ms': 50,
          ...settings,
        }),
      ),
  };
}

/** What the group has committed. KafkaJS looks for a coordinator only among brokers that it has heard of. */
export async function committedOffsets(admin) {
  await admin.listTopics();
  return (await admin.fetchOffsets({ groupId: 'readers', topics: [TOPIC] }))[0].partitions;
}

export function send(producer, ...values) {
  return producer.send({ topic: TOPIC, messages: values.map((value) => ({ value, partition: 0 })) });
}

/** Subscribes, and returns the list that the consumer's messages are added to. */
export async function collect(consumer, { subscribe = {}, run = {} } = {}) {
  const messages = [];
  await consumer.subscribe({ topic: TOPIC, ...subscribe });
  await consumer.run({ ...run, eachMessage: async ({ message }) => void messages.push(message) });
  return messages;
}

export const FROM_START = { subscribe: { fromBeginning: true }, run: { autoCommit: false } };

/** KafkaJS wraps the broker's error in one or two of its own. */
export async function refusalOf(request) {
  let error = await request.then(
    () => new Error('The request succeeded'),
    (thrown) => thrown,
  );
  while (error.errors?.[0] ?? error.cause) error = error.errors?.[0] ?? error.cause;
  return error.type ?? error.message;
}

/** KafkaJS, and the name of each API whose reply told it that it is throttled. */
export function watchThrottles(env) {
  // Without these it leaves Fetch replies out of its log.
  vi.stubEnv('KAFKAJS_DEBUG_PROTOCOL_BUFFERS', '1').stubEnv('KAFKAJS_DEBUG_EXTENDED_PROTOCOL_BUFFERS', '1');
  onTestFinished(() => void vi.unstubAllEnvs());
  const throttles = [];
  const logCreator =
    () =>
    ({ log }) => {
      if (log.data?.clientSideThrottleTime > 0 || log.data?.throttleTime > 0)
        throttles.push(log.message.match(/Response (\w+)/)[1]);
    };
  return { throttles, client: kafkajs(env, { logLevel: logLevel.DEBUG, logCreator }) };
}

/** Commits with no membership, and gives the broker's error, if any. `commitOffsets` would not wait for it. */
export async function outsider(env) {
  let answered = () => {};
  const consumer = new RdKafka.KafkaConsumer({
    ...librdkafkaSettings(env),
    'group.id': 'readers',
    offset_commit_cb: (error) => answered(error?.message),
  });
  await new Promise((resolve) => consumer.connect({}, resolve));
  onTestFinished(() => new Promise((resolve) => consumer.disconnect(resolve)));
  // Polling is what delivers the answers.
  consumer.setDefaultConsumeTimeout(10);
  const poll = setInterval(() => consumer.consume(1, () => {}), 20);
  onTestFinished(() => clearInterval(poll));
  return (offset) =>
    new Promise((resolve) => {
      answered = resolve;
      consumer.commit({ topic: TOPIC, partition: 0, offset: Number(offset) });
    });
}
