import { promisify } from 'node:util';
import type { LibrdKafkaError, TopicPartition, TopicPartitionOffset } from '@confluentinc/kafka-javascript';
import type { CommitOutcome, GroupReader, Membership, ReaderContext, Standing } from '../group-reader.ts';
import { lastPositions, type Position, type StreamMessage } from '../stream-message.ts';
import { fail, QUERY_TIMEOUT_MS, TopicConsumer } from './topic-consumer.ts';

const ASSIGN_PARTITIONS = -175;
/** ILLEGAL_GENERATION, UNKNOWN_MEMBER_ID, REBALANCE_IN_PROGRESS, and the client's own "assignment lost". */
const REFUSAL_CODES = new Set([22, 25, 27, -142]);

/** The partitions that a rebalance gives this member, or `undefined` when it takes them all away. */
type Rebalance = TopicPartition[] | undefined;

export class KafkaGroupReader implements GroupReader {
  private batch: StreamMessage[] = [];
  private held: number[] | undefined;
  private readonly rebalances: Rebalance[] = [];
  private resetTo: Position[] | undefined;
  private isClosing = false;

  private constructor(
    private readonly consumer: TopicConsumer,
    membership: Membership,
    private readonly context: ReaderContext,
  ) {
    this.resetTo = membership.resetTo?.positions;
    consumer.client.on('rebalance', (event, partitions) => {
      this.rebalances.push(event.code === ASSIGN_PARTITIONS ? partitions : undefined);
      if (this.isClosing) this.rebalance();
    });
    consumer.client.subscribe([consumer.topic]);
  }

  static async join(membership: Membership, context: ReaderContext): Promise<KafkaGroupReader> {
    const { group, timeoutMs, lapsesWhenIdle } = membership;
    const config = {
      'group.id': group,
      // So that a broker's log can tell one group's fetches from another's.
      'client.id': `headway-${group}`,
      'session.timeout.ms': timeoutMs,
      'heartbeat.interval.ms': 1000,
      // The client commits in the background, but only the offsets that `acknowledge` has stored.
      'auto.commit.interval.ms': 1000,
      // With a function here, the client leaves each rebalance to us.
      rebalance_cb: () => {},
      ...(lapsesWhenIdle && { 'max.poll.interval.ms': timeoutMs }),
    };
    return new KafkaGroupReader(await TopicConsumer.open(config, context), membership, context);
  }

  async read(limit: number): Promise<StreamMessage[]> {
    // Only between batches, so that the last one is committed before its partitions move.
    this.rebalance();
    this.batch = await this.consumer.poll(limit);
    return this.batch;
  }

  async acknowledge(count: number): Promise<void> {
    if (count > 0) this.consumer.client.offsetsStore(this.nextOffsets(this.batch.slice(0, count)));
  }

  /** Blocks the thread until the broker answers: the client's `commitCb` calls back without waiting. */
  async commit(): Promise<CommitOutcome> {
    try {
      this.consumer.client.commitSync(this.nextOffsets(this.batch));
      return 'acknowledged';
    } catch (error) {
      return REFUSAL_CODES.has((error as LibrdKafkaError).code) ? 'refused' : 'unknown';
    }
  }

  async committed(): Promise<Position[]> {
    const { client, partitions } = this.consumer;
    const query = promisify<TopicPartition[], number, Partial<Position>[]>(client.committed.bind(client));
    const asked = this.consumer.withTopic(partitions.map((partition) => ({ partition })));
    const answers = await query(asked, QUERY_TIMEOUT_MS).catch(fail);
    // An entry without a partition is that partition's error.
    return answers.flatMap(({ partition, offset = 0 }) =>
      partition === undefined ? [] : { partition, offset: offset - 1 },
    );
  }

  async standing(): Promise<Standing> {
    const partitions = this.rebalances.length > 0 ? undefined : this.held;
    const { endsReached } = this.consumer;
    if (!partitions?.every((partition) => endsReached.has(partition)))
      return { partitions, isCaughtUp: false };
    // An end that was reached may have moved on since. In an outage, there is no telling.
    const bounds = await this.consumer.bounds(partitions).catch(() => undefined);
    const isCaughtUp = bounds?.every(({ partition, high }) => (endsReached.get(partition) ?? 0) >= high);
    return { partitions, isCaughtUp: isCaughtUp ?? false };
  }

  close(): Promise<void> {
    this.isClosing = true;
    this.rebalance();
    return this.consumer.close();
  }

  private rebalance(): void {
    for (const given of this.rebalances.splice(0)) {
      this.consumer.endsReached.clear();
      this.held = given?.map(({ partition }) => partition);
      if (given && !this.isClosing) this.take(given);
      else this.consumer.client.unassign();
    }
  }

  private take(partitions: TopicPartition[]): void {
    // As a member, because not every broker takes a commit from outside the group.
    if (this.resetTo) this.consumer.client.commitSync(this.consumer.withTopic(this.resetTo));
    this.resetTo = undefined;
    this.consumer.client.assign(partitions);
    this.context.logger.debug(`Reading partitions [${this.held}]`);
  }

  /** Kafka stores the offset to read next, not the last one read. */
  private nextOffsets(messages: StreamMessage[]): TopicPartitionOffset[] {
    const next = lastPositions(messages).map(({ partition, offset }) => ({ partition, offset: offset + 1 }));
    return this.consumer.withTopic(next);
  }
}
