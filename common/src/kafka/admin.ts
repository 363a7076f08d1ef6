import { setTimeout as sleep } from 'node:timers/promises';
import type {
  IAdminClient,
  KafkaConsumer,
  Metadata,
  TopicDescription,
  TopicPartitionOffset,
  WatermarkOffsets,
} from '@confluentinc/kafka-javascript';
import { loadKafkaClient } from './client.ts';
import { connectProducer } from './connect.ts';
import type { KafkaConnection, KafkaContext } from './connection.ts';
import { missingTopic } from './error.ts';

const UNKNOWN_TOPIC = 3;
const TOPIC_LOOKUPS = 5;
const LOOKUP_PAUSE_MS = 200;

export interface TopicFacts {
  /** A topic that is deleted and made again has a new one. Brokers older than Kafka 2.8 give none. */
  id: string | undefined;
  partitions: number[];
}

export interface Bounds {
  partition: number;
  /** The oldest offset held. */
  low: number;
  /** The offset after the newest. */
  high: number;
}

/** Questions about topics, asked on any connection. Each is repeated through passing failures. */
export class KafkaAdmin {
  private constructor(
    readonly connection: KafkaConnection,
    /** For other questions. Ask them through `connection.ask`, so that closing waits for them. */
    readonly client: IAdminClient,
  ) {}

  /** On a connection of its own, where no question waits behind a fetch. */
  static async connect(context: KafkaContext): Promise<KafkaAdmin> {
    return KafkaAdmin.on(await connectProducer(context));
  }

  static async on(connection: KafkaConnection): Promise<KafkaAdmin> {
    const { AdminClient } = await loadKafkaClient();
    return new KafkaAdmin(connection, AdminClient.createFrom(connection.client));
  }

  /** The partitions of a topic that must exist, or be created on demand if the connection allows that. */
  async partitions(topic: string, signal?: AbortSignal): Promise<number[]> {
    const { connection } = this;
    for (let lookups = 0; lookups < TOPIC_LOOKUPS; lookups++) {
      const { topics } = await connection.ask<Metadata>(
        (timeout, done) => connection.client.getMetadata({ topic, allTopics: false, timeout }, done),
        signal,
      );
      const partitions = topics.find(({ name }) => name === topic)?.partitions ?? [];
      if (partitions.length > 0) return partitions.map(({ id }) => id).sort((a, b) => a - b);
      // A topic that has just been created needs a moment.
      await sleep(LOOKUP_PAUSE_MS);
    }
    throw missingTopic(topic);
  }

  /** What the broker says of a topic now, or `undefined` if there is no such topic. */
  async describe(topic: string, signal?: AbortSignal): Promise<TopicFacts | undefined> {
    const found = await this.connection.ask<TopicDescription | undefined>((timeout, done) => {
      this.client.describeTopics([topic], { timeout }, (failure, [answer] = []) => {
        if (answer?.error?.code === UNKNOWN_TOPIC) done(null, undefined);
        else done(failure ?? answer?.error, answer);
      });
    }, signal);
    if (!found) return undefined;
    const { mostSignificantBits, leastSignificantBits, base64 } = found.topicId;
    return {
      id: mostSignificantBits || leastSignificantBits ? base64 : undefined,
      partitions: found.partitions.map(({ partition }) => partition).sort((a, b) => a - b),
    };
  }

  async bounds(topic: string, partitions: number[], signal?: AbortSignal): Promise<Bounds[]> {
    const { connection } = this;
    const bounds: Bounds[] = [];
    // One at a time: each query holds one of Node's four worker threads.
    for (const partition of partitions) {
      const { lowOffset, highOffset } = await connection.ask<WatermarkOffsets>(
        (timeoutMs, done) => connection.client.queryWatermarkOffsets(topic, partition, timeoutMs, done),
        signal,
      );
      bounds.push({ partition, low: lowOffset, high: highOffset });
    }
    return bounds;
  }

  /** By partition, the offset of the first message at or after a time. One with no such message is left out. */
  async offsetsAt(topic: string, partitions: number[], timeMs: number): Promise<Map<number, number>> {
    const asked = partitions.map((partition) => ({ topic, partition, offset: Math.max(0, timeMs) }));
    // Every client has this call, although only the consumer's type shows it.
    const client = this.connection.client as KafkaConsumer;
    const found = await this.connection.ask<TopicPartitionOffset[]>((timeoutMs, done) => {
      client.offsetsForTimes(asked, timeoutMs, (error, answers) => {
        // A partition's error stands in the place of its answer.
        done(error ?? answers.find((answer) => answer instanceof Error), answers);
      });
    });
    return new Map(found.filter(({ offset }) => offset >= 0).map(({ partition, offset }) => [partition, offset]));
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}
