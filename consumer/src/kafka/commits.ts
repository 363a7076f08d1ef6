import { setTimeout as sleep } from 'node:timers/promises';
import type { LibrdKafkaError } from '@confluentinc/kafka-javascript';
import type { CommitOutcome } from '../reader.ts';
import type { Position } from '../stream-message.ts';
import type { TopicConsumer } from './topic-consumer.ts';

const ANSWER_TIMEOUT_MS = 5000;
const ATTEMPTS = 4;
const NOTHING_TO_COMMIT = -168;
/** ILLEGAL_GENERATION, UNKNOWN_MEMBER_ID, REBALANCE_IN_PROGRESS, and the client's own "assignment lost". */
const REFUSAL_CODES = new Set([22, 25, 27, -142]);

/**
 * A member's commits, as the offsets to read next. Neither of the client's ways to wait for one will do:
 * `commitCb` calls back before the broker has answered, and `commitSync` blocks the thread through an outage.
 */
export class Commits {
  private readonly unanswered = new Map<number, number>();
  private wasRefused = false;
  private isFailing = false;

  constructor(private readonly consumer: TopicConsumer) {
    consumer.client.on('offset.commit', (error, offsets) => this.hear(error, offsets));
  }

  /** The client sends these in the background, and before it gives up a partition. */
  later(offsets: Position[]): void {
    this.consumer.client.offsetsStore(this.consumer.withTopic(offsets));
    this.expect(offsets);
  }

  /** Commits these, and whatever else has had no answer yet. */
  async now(offsets: Position[] = []): Promise<CommitOutcome> {
    this.expect(offsets);
    this.wasRefused = false;
    const due = [...this.unanswered].map(([partition, offset]) => ({ partition, offset }));
    if (due.length > 0) this.consumer.client.commit(this.consumer.withTopic(due));

    const deadlineMs = performance.now() + ANSWER_TIMEOUT_MS;
    while (this.unanswered.size > 0) {
      if (performance.now() > deadlineMs) return 'unknown';
      await this.consumer.fetch();
      await sleep(5);
    }
    return this.wasRefused ? 'refused' : 'acknowledged';
  }

  async insist(offsets: Position[]): Promise<void> {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      if ((await this.now(offsets)) === 'acknowledged') return;
    }
    throw new Error('The broker would not take the commit that moves the group');
  }

  /** What the broker has, for the partitions that have a commit. */
  async stored(): Promise<Position[]> {
    const { connection, client, topic } = this.consumer;
    const asked = this.consumer.withTopic(topic.partitions.map((partition) => ({ partition })));
    const answers = await connection.ask<Position[]>((timeoutMs, done) => {
      // A partition's error stands in the place of its answer.
      client.committed(asked, timeoutMs, (error, all) =>
        done(error ?? all.find((one) => one instanceof Error), all),
      );
    });
    return answers
      .filter(({ offset }) => offset >= 0)
      .map(({ partition, offset }) => ({ partition, offset }));
  }

  /** After a rebalance, an old offset could move another member's partition back. */
  forget(): void {
    this.unanswered.clear();
  }

  private expect(offsets: Position[]): void {
    for (const { partition, offset } of offsets) this.unanswered.set(partition, offset);
  }

  private hear(error: LibrdKafkaError | null | undefined, offsets: Position[]): void {
    if (error?.code === NOTHING_TO_COMMIT) return;
    if (error && !this.isFailing) {
      this.consumer.connection.context.logger.warn(
        `A commit did not go through, so some messages may be delivered again: ${error.message}`,
      );
    }
    this.isFailing = Boolean(error);
    if (error && !REFUSAL_CODES.has(error.code)) return;
    for (const { partition, offset } of offsets) {
      if (this.unanswered.get(partition) !== offset) continue;
      this.unanswered.delete(partition);
      this.wasRefused ||= Boolean(error);
    }
  }
}
