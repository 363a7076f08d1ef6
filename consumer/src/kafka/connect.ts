import { promisify } from 'node:util';
import type { KafkaConsumer, Metadata, Producer } from '@confluentinc/kafka-javascript';
import {
  explainRefusedLogin,
  hideSecrets,
  isLoginRefused,
  kafkaConnection,
  type Settings,
} from '@headway/common';
import type { ReaderContext } from '../group-reader.ts';
import { ClientLog } from './client-log.ts';

/** An attempt cannot be cancelled, so several short ones answer Ctrl-C sooner than one long one. */
const ATTEMPT_TIMEOUT_MS = 5000;
const ATTEMPTS = 3;

export function clientConfig(settings: Settings) {
  return {
    ...kafkaConnection(settings),
    // A mistyped name must not become a stream.
    'allow.auto.create.topics': false,
  };
}

/** Connects, and gives the topic's partitions. If it cannot, the error names the cause. */
export async function connect(client: KafkaConsumer | Producer, context: ReaderContext): Promise<number[]> {
  const { settings, logger, signal } = context;
  const log = new ClientLog(logger);
  (client as KafkaConsumer).on('event.log', (entry) => log.add(entry));

  const attempt = promisify(client.connect.bind(client));
  for (let attempts = 1; ; attempts++) {
    signal.throwIfAborted();
    try {
      const metadata = await attempt({ topic: settings.KAFKA_TOPIC, timeout: ATTEMPT_TIMEOUT_MS });
      return await partitionsOrDisconnect(client, metadata as Metadata, settings.KAFKA_TOPIC);
    } catch (error) {
      if (error instanceof MissingTopicError) throw error;
      const message = hideSecrets(log.lastFailure ?? (error as Error).message);
      if (isLoginRefused({ message })) throw new Error(explainRefusedLogin(settings));
      if (attempts < ATTEMPTS) continue;
      throw new Error(`No answer from Kafka at ${settings.KAFKA_BOOTSTRAP_SERVERS}: ${message}`);
    }
  }
}

export function disconnect(client: KafkaConsumer | Producer): Promise<void> {
  return new Promise((resolve) => client.disconnect(() => resolve()));
}

class MissingTopicError extends Error {}

async function partitionsOrDisconnect(client: KafkaConsumer | Producer, metadata: Metadata, topic: string) {
  const partitions = metadata.topics.find(({ name }) => name === topic)?.partitions ?? [];
  if (partitions.length > 0) return partitions.map(({ id }) => id);
  await disconnect(client);
  throw new MissingTopicError(
    `The broker has no topic "${topic}". On OCI it must be a stream in the pool that KAFKA_USERNAME names.`,
  );
}
