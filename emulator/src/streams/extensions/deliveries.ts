import type { Stream } from '../catalog/resources.ts';
import type { Clock } from '../clock.ts';
import type { Events } from '../events.ts';
import { KeyedQueue } from '../keyed-queue.ts';
import type { Attempt, ExtensionLedger, FailureReason } from '../stored.ts';

export const MAX_ATTEMPTS_PER_STREAM = 10_000;

export type Delivery = Pick<Attempt, 'group' | 'member' | 'via' | 'partition' | 'firstOffset' | 'lastOffset'>;

type Commits = { partition: number; nextOffset: number }[];

interface Sender {
  group: string;
  member?: string;
}

export interface Abandonment {
  stream: Stream;
  group: string;
  reason: FailureReason;
  /** Every member, and every partition, if left out. */
  member?: string;
  partitions?: readonly number[];
}

/** Records each handing of a range of offsets to a group's member, and what became of it. */
export class Deliveries {
  readonly #queue = new KeyedQueue();
  /** An attempt from before this is pending from an earlier run. */
  #startedAtMs: number;
  #lastId = 0;

  constructor(
    private readonly ledger: ExtensionLedger,
    private readonly clock: Clock,
    events: Events,
  ) {
    this.#startedAtMs = clock.now();
    events.on('reset', () => {
      this.#startedAtMs = clock.now();
    });
  }

  isOn(stream: Stream): boolean {
    return stream.settings.deliveryLog !== 'off';
  }

  /** Oldest first. */
  of(stream: Stream): Attempt[] {
    return [...this.ledger.table(`deliveries/${stream.uuid}`).values()];
  }

  /** To be awaited before the messages are sent, so that no delivery is missing after a crash. */
  delivered(stream: Stream, delivery: Delivery): Promise<void> {
    const { group, partition, firstOffset } = delivery;
    return this.#revise(stream, group, (pending) => [
      // No word of a failure came, yet the messages go out again: the member went back, or was lost in a restart.
      ...pending
        .filter((attempt) => attempt.partition === partition && attempt.lastOffset >= firstOffset)
        .map((attempt) =>
          this.#failed(attempt, attempt.deliveredAtMs < this.#startedAtMs ? 'restarted' : 'read-again'),
        ),
      { id: this.#nextId(), ...delivery, deliveredAtMs: this.clock.now(), outcome: 'pending' },
    ]);
  }

  committed(stream: Stream, group: string, commits: Commits): Promise<void> {
    return this.#cover(stream, { group }, commits, {
      outcome: 'succeeded',
      reason: undefined,
      endedAtMs: this.clock.now(),
    });
  }

  /** The attempts stay pending, since a later commit may yet cover them. */
  commitDropped(stream: Stream, group: string, commits: Commits): Promise<void> {
    return this.#cover(stream, { group }, commits, { reason: 'commit-dropped' });
  }

  /** For one that was turned away at the gate. Its sender has not been checked, so only its own attempts count. */
  commitRefused(stream: Stream, sender: Required<Sender>, commits: Commits): Promise<void> {
    return this.#cover(stream, sender, commits, { reason: 'commit-refused' });
  }

  abandon({ stream, group, reason, member, partitions }: Abandonment): Promise<void> {
    return this.#revise(stream, group, (pending) =>
      pending
        .filter(
          (attempt) =>
            attempt.member === (member ?? attempt.member) &&
            (partitions?.includes(attempt.partition) ?? true),
        )
        .map((attempt) => this.#failed(attempt, reason)),
    );
  }

  /** Waits for the outcomes that are on their way to disk, and empties a log that has been switched off. */
  async settle(stream: Stream): Promise<void> {
    const isStale = !this.isOn(stream) && this.ledger.table(`deliveries/${stream.uuid}`).size > 0;
    if (!isStale && !this.#queue.isBusy(stream.uuid)) return;
    await this.#queue.run(stream.uuid, () =>
      this.#store(stream, [], this.isOn(stream) ? [] : this.of(stream)),
    );
  }

  /** Changes the pending attempts that the commits cover. */
  #cover(
    stream: Stream,
    { group, member }: Sender,
    commits: Commits,
    change: Partial<Attempt>,
  ): Promise<void> {
    return this.#revise(stream, group, (pending) =>
      pending.flatMap((attempt): Attempt[] => {
        const nextOffset = commits.find(({ partition }) => partition === attempt.partition)?.nextOffset ?? -1;
        if (nextOffset <= attempt.firstOffset || attempt.member !== (member ?? attempt.member)) return [];
        if (nextOffset > attempt.lastOffset) return [{ ...attempt, ...change }];
        // A commit within the range splits it, and the rest stays as it was.
        return [
          { ...attempt, ...change, lastOffset: nextOffset - 1 },
          { ...attempt, id: this.#nextId(), firstOffset: nextOffset },
        ];
      }),
    );
  }

  /** Stores the attempts that `plan` returns, new or changed, given the group's pending ones. */
  async #revise(stream: Stream, group: string, plan: (pending: Attempt[]) => Attempt[]): Promise<void> {
    if (!this.isOn(stream)) return;
    await this.#queue.run(stream.uuid, () => {
      const attempts = this.of(stream);
      this.#lastId = Math.max(this.#lastId, attempts.at(-1)?.id ?? 0);
      const revised = plan(
        attempts.filter((attempt) => attempt.outcome === 'pending' && attempt.group === group),
      );
      const isKept = (attempt: Attempt) =>
        attempt.outcome !== 'succeeded' || stream.settings.deliveryLog === 'all';
      const added = revised.filter(({ id }) => id > (attempts.at(-1)?.id ?? 0)).length;
      const oldest = attempts.slice(0, Math.max(0, attempts.length + added - MAX_ATTEMPTS_PER_STREAM));
      return this.#store(stream, revised.filter(isKept), [
        ...revised.filter((attempt) => !isKept(attempt)),
        ...oldest,
      ]);
    });
  }

  async #store(stream: Stream, kept: Attempt[], dropped: Attempt[]): Promise<void> {
    if (kept.length + dropped.length === 0) return;
    const table = `deliveries/${stream.uuid}` as const;
    await this.ledger.write([
      ...kept.map((attempt) => ({ table, key: String(attempt.id), value: attempt })),
      ...dropped.map((attempt) => ({ table, key: String(attempt.id), value: undefined })),
    ]);
  }

  /** A member whose commit was dropped or refused did its part, whatever became of it afterwards. */
  #failed(attempt: Attempt, reason: FailureReason): Attempt {
    return { ...attempt, outcome: 'failed', reason: attempt.reason ?? reason, endedAtMs: this.clock.now() };
  }

  #nextId(): number {
    return ++this.#lastId;
  }
}
