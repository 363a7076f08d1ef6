import { promisify } from 'node:util';
import type {
  ConsumerGlobalConfig,
  KafkaConsumer,
  LibrdKafkaError,
  Message,
} from '@confluentinc/kafka-javascript';
import { loadKafkaClient } from '@headway/common';
import type { ReaderContext } from '../group-reader.ts';
import type { Position, StreamMessage } from '../stream-message.ts';
import { clientConfig, connect, disconnect } from './connect.ts';

const POLL_TIMEOUT_MS = 100;
export const QUERY_TIMEOUT_MS = 10_000;
/** TOPIC_AUTHORIZATION_FAILED, INVALID_GROUP_ID, INVALID_SESSION_TIMEOUT, GROUP_AUTHORIZATION_FAILED, and the like. */
const HOPELESS_CODES = new Set([29, 24, 26, 30, 23, 3, -188, -150]);

/** The Confluent client's consumer on one topic, with promises in place of callbacks. */
export class TopicConsumer {
  /** Where each partition ended when the consumer last reached its end. */
  readonly endsReached = new Map<number, number>();
  readonly topic: string;
  private readonly readAhead: StreamMessage[] = [];

  private constructor(
    readonly client: KafkaConsumer,
    readonly partitions: number[],
    private readonly context: ReaderContext,
  ) {
    this.topic = context.settings.KAFKA_TOPIC;
    client.on('partition.eof', ({ partition, offset }) => this.endsReached.set(partition, offset));
  }

  static async open(config: ConsumerGlobalConfig, context: ReaderContext): Promise<TopicConsumer> {
    const { KafkaConsumer } = await loadKafkaClient();
    const client = new KafkaConsumer(
      {
        ...clientConfig(context.settings),
        'enable.partition.eof': true,
        'enable.auto.offset.store': false,
        // OCI allows five fetches a second on a partition, so each waits a moment to gather more, and may be large.
        'fetch.wait.max.ms': 250,
        'fetch.min.bytes': 4_000_000,
        'max.partition.fetch.bytes': 8_000_000,
        // After its queue has filled, the client would otherwise wait a whole second before it fetches again.
        'fetch.queue.backoff.ms': 10,
        'queued.max.messages.kbytes': 16_384,
        ...config,
      },
      { 'auto.offset.reset': 'earliest' },
    ) as KafkaConsumer & { setDefaultIsTimeoutOnlyForFirstMessage(isOn: boolean): void };
    client.setDefaultConsumeTimeout(POLL_TIMEOUT_MS);
    // Without this, a steady trickle of messages would hold a batch back until it is full.
    client.setDefaultIsTimeoutOnlyForFirstMessage(true);
    return new TopicConsumer(client, await connect(client, context), context);
  }

  async poll(limit: number): Promise<StreamMessage[]> {
    return this.readAhead.length > 0 ? this.readAhead.splice(0, limit) : this.consume(limit);
  }

  /** The client calls back only while it is polled, so a message that comes meanwhile is kept for `poll`. */
  async serveEvents(): Promise<void> {
    this.readAhead.push(...(await this.consume(1)));
  }

  /** For a new assignment, which starts again from the group's commits. */
  forgetProgress(): void {
    this.readAhead.length = 0;
    this.endsReached.clear();
  }

  /** Whether all that these partitions hold has been polled. */
  async isAtEnd(partitions: number[]): Promise<boolean> {
    if (this.readAhead.length > 0 || !partitions.every((each) => this.endsReached.has(each))) return false;
    // An end that was reached may have moved on since. In an outage, there is no telling.
    const bounds = await this.bounds(partitions).catch(() => undefined);
    return bounds?.every(({ partition, high }) => (this.endsReached.get(partition) ?? 0) >= high) ?? false;
  }

  private consume(limit: number): Promise<StreamMessage[]> {
    return new Promise((resolve, reject) => {
      this.client.consume(limit, (error: LibrdKafkaError | null, messages: Message[]) => {
        if (!error) return resolve(messages);
        const message = `Reading "${this.topic}" failed: ${error.message}`;
        if (HOPELESS_CODES.has(error.code)) return reject(new Error(message));
        // The client mends everything else by itself.
        this.context.logger.warn(message);
        resolve([]);
      });
    });
  }

  /** For each partition, the oldest offset held and the offset after the newest. */
  async bounds(partitions = this.partitions): Promise<{ partition: number; low: number; high: number }[]> {
    const query = promisify<string, number, number, { lowOffset: number; highOffset: number }>(
      this.client.queryWatermarkOffsets.bind(this.client),
    );
    const bounds = [];
    // One at a time: each query holds one of Node's four worker threads.
    for (const partition of partitions) {
      const { lowOffset, highOffset } = await query(this.topic, partition, QUERY_TIMEOUT_MS).catch(fail);
      bounds.push({ partition, low: lowOffset, high: highOffset });
    }
    return bounds;
  }

  withTopic<Place extends Pick<Position, 'partition'>>(places: Place[]): (Place & { topic: string })[] {
    return places.map((place) => ({ ...place, topic: this.topic }));
  }

  close(): Promise<void> {
    return disconnect(this.client);
  }
}

/** The client's errors are not true `Error`s, and do not say what was being done. */
export function fail({ message }: LibrdKafkaError): never {
  throw new Error(`Kafka did not give the offsets asked for: ${message}`);
}
