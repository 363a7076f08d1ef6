import type { TopicPartition } from '@confluentinc/kafka-javascript';
import type { CommitOutcome, GroupReader, Membership, ReaderContext, Standing } from '../reader.ts';
import { nextPositions, type Position, type StreamMessage } from '../stream-message.ts';
import { Commits } from './commits.ts';
import { TopicConsumer } from './topic-consumer.ts';

const ASSIGN_PARTITIONS = -175;

/** The partitions that a rebalance gives this member, or `undefined` when it takes them all away. */
type Rebalance = TopicPartition[] | undefined;

export class KafkaGroupReader implements GroupReader {
  private batch: StreamMessage[] = [];
  private held: number[] | undefined;
  private readonly rebalances: Rebalance[] = [];
  private readonly commits: Commits;
  private resetTo: Position[] | undefined;
  private isClosing = false;

  private constructor(
    private readonly consumer: TopicConsumer,
    membership: Membership,
    private readonly context: ReaderContext,
  ) {
    this.commits = new Commits(consumer);
    this.resetTo = membership.resetTo?.positions;
    consumer.client.on('rebalance', (event, partitions) => {
      if (this.isClosing) consumer.client.unassign();
      else this.rebalances.push(event.code === ASSIGN_PARTITIONS ? partitions : undefined);
    });
    consumer.client.subscribe([consumer.topic.name]);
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
      'enable.auto.commit': true,
      'auto.commit.interval.ms': 1000,
      // With a function here, the client leaves each rebalance to us.
      rebalance_cb: () => {},
      ...(lapsesWhenIdle && { 'max.poll.interval.ms': timeoutMs }),
    };
    return new KafkaGroupReader(await TopicConsumer.open(config, context), membership, context);
  }

  async read(limit: number): Promise<StreamMessage[]> {
    // Only between batches, so that the last one is committed before its partitions move.
    await this.rebalance();
    this.batch = await this.consumer.poll(limit);
    return this.batch;
  }

  async acknowledge(count: number): Promise<void> {
    if (count > 0) this.commits.later(nextPositions(this.batch.slice(0, count)));
  }

  commit(): Promise<CommitOutcome> {
    return this.commits.now(nextPositions(this.batch));
  }

  async committed(): Promise<Position[]> {
    return (await this.commits.stored()).map(({ partition, offset }) => ({ partition, offset: offset - 1 }));
  }

  async standing(): Promise<Standing> {
    const partitions = this.rebalances.length > 0 ? undefined : this.held;
    return { partitions, isCaughtUp: partitions !== undefined && (await this.consumer.isAtEnd(partitions)) };
  }

  async close(): Promise<void> {
    if ((await this.commits.now()) === 'unknown') {
      this.context.logger.warn('The last commit got no answer, so some messages may be delivered again');
    }
    this.isClosing = true;
    if (this.rebalances.length > 0) this.consumer.client.unassign();
    await this.consumer.close();
  }

  private async rebalance(): Promise<void> {
    for (const given of this.rebalances.splice(0)) {
      this.consumer.forgetProgress();
      this.held = given?.map(({ partition }) => partition);
      if (given) await this.take(given);
      else this.consumer.client.unassign();
    }
  }

  private async take(partitions: TopicPartition[]): Promise<void> {
    this.commits.forget();
    // As a member, because not every broker takes a commit from outside the group.
    if (this.resetTo) await this.commits.insist(this.resetTo);
    this.resetTo = undefined;
    this.consumer.client.assign(partitions);
    this.context.logger.debug(`Reading partitions [${this.held}]`);
  }
}
