import { promisify } from 'node:util';
import type { TopicPartitionOffset, TopicPartitionTime } from '@confluentinc/kafka-javascript';
import type { ReaderContext } from '../group-reader.ts';
import type { Position, StreamMessage } from '../stream-message.ts';
import { fail, QUERY_TIMEOUT_MS, TopicConsumer } from './topic-consumer.ts';

const BATCH_SIZE = 2000;

/** Reads a topic without joining a group, and commits nothing. */
export class TopicScan {
  private constructor(private readonly consumer: TopicConsumer) {}

  static async open(context: ReaderContext): Promise<TopicScan> {
    // The client insists on a group's name, but joins only on subscribing.
    const config = { 'group.id': 'headway-scan', 'enable.auto.commit': false };
    return new TopicScan(await TopicConsumer.open(config, context));
  }

  async ends(): Promise<Position[]> {
    return (await this.consumer.bounds()).map(({ partition, high }) => ({ partition, offset: high }));
  }

  /** In each partition, the first message at or after a time, or else its newest message. */
  async positionsAt(timeMs: number): Promise<Position[]> {
    const { client } = this.consumer;
    const bounds = await this.consumer.bounds();
    const query = promisify<TopicPartitionTime[], number, TopicPartitionOffset[]>(
      client.offsetsForTimes.bind(client),
    );
    const asked = this.consumer.withTopic(bounds.map(({ partition }) => ({ partition, offset: timeMs })));
    const found = await query(asked, QUERY_TIMEOUT_MS).catch(fail);
    return bounds.map(({ partition, low, high }) => {
      const offset = found.find((answer) => answer.partition === partition)?.offset ?? low;
      return { partition, offset: offset < 0 ? Math.max(low, high - 1) : offset };
    });
  }

  start(positions: Position[]): void {
    this.consumer.client.assign(this.consumer.withTopic(positions));
  }

  read(): Promise<StreamMessage[]> {
    return this.consumer.poll(BATCH_SIZE);
  }

  /** Whether the end of every partition has been reached at least once. */
  get hasReachedEnd(): boolean {
    return this.consumer.endsReached.size === this.consumer.partitions.length;
  }

  close(): Promise<void> {
    return this.consumer.close();
  }
}
