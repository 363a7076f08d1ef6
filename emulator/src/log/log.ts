import type { Batch } from './batches/header.ts';
import { writeCheckpoint } from './checkpoint.ts';
import type { Place } from './disk/disk.ts';
import { DamageError, messageOf, StorageError } from './errors.ts';
import { GroupCommit } from './group-commit.ts';
import { type Producers, type RecentBatch, rememberProducer } from './producers.ts';
import { type Recovered, recover } from './recovery.ts';
import { type Expiry, type Start, startAfter } from './retention.ts';
import { type Append, type AppendOptions, isFull, layOut } from './segments/append.ts';
import { emptySummary, Segment, type StoredBatch } from './segments/segment.ts';
import { countLeading } from './segments/sparse-index.ts';
import { firstRecordAt, highestTimestampMs, type TimedOffset } from './time-search.ts';
import { Turns } from './turns.ts';

/** About the most that recovery has to read of one log. */
const CHECKPOINT_INTERVAL_BYTES = 4 * 1024 * 1024;
const MAX_INDEXED_SEGMENTS = 16;

/** One partition's batches, in order of offset. */
export class Log {
  readonly #place: Place;
  readonly #segments: Segment[];
  readonly #producers: Producers;
  readonly #indexed = new Set<Segment>();
  /** Appends and expiry both change the list of segments, so they take turns. */
  readonly #changes = new Turns();
  readonly #checkpoints = new Turns();
  readonly #appends = new GroupCommit<Append, number>((appends) =>
    this.#changes.take(() => this.#write(appends)),
  );
  #start: Start;
  #isCheckpointBehind = false;
  #isCheckpointing = false;
  #bytesSinceCheckpoint = 0;
  #state: 'open' | 'closing' | 'removed' = 'open';

  static async open(place: Place): Promise<Log> {
    const recovered = await recover(place);
    const log = new Log(place, recovered);
    if (recovered.hasChanged) void log.#checkpointOrWarn();
    return log;
  }

  private constructor(place: Place, { segments, producers, start }: Recovered) {
    this.#place = place;
    this.#segments = segments;
    this.#producers = producers;
    this.#start = start;
  }

  get startOffset(): number {
    return this.#start.offset;
  }

  /** Everything before it is synced, and readers see nothing beyond it. */
  get endOffset(): number {
    return this.#segments.at(-1)?.summary.endOffset ?? 0;
  }

  get sizeBytes(): number {
    return this.#segments.reduce((sum, { summary }) => sum + summary.sizeBytes, 0) - this.#start.position;
  }

  get oldestAppendedAtMs(): number | undefined {
    return this.#start.appendedAtMs ?? this.#segments[0]?.summary.firstAppendedAtMs;
  }

  get newestAppendedAtMs(): number | undefined {
    return this.#segments.findLast(({ summary }) => summary.sizeBytes > 0)?.summary.lastAppendedAtMs;
  }

  /** The last five synced batches of an idempotent producer's latest epoch, oldest first. */
  recentBatchesOf(producerId: number): readonly RecentBatch[] {
    return this.#producers.get(producerId) ?? [];
  }

  /** Stores all of the batches or none, in call order, and returns the first offset once they are synced. */
  async append(batches: Batch[], options: AppendOptions): Promise<number> {
    this.#assertOpen();
    if (batches.length === 0) throw new RangeError('An append needs at least one batch');
    const sizeBytes = batches.reduce((sum, { bytes }) => sum + bytes.length, 0);
    return this.#appends.add({ ...options, batches }, sizeBytes);
  }

  /** Whole batches, from the one that holds `offset` or the next after a gap. The first may pass `maxBytes`. */
  read(offset: number, maxBytes: number): Promise<StoredBatch[]> {
    return this.#besideExpiry(async () => {
      let batches: StoredBatch[] = [];
      let roomBytes = maxBytes;
      for (let next = Math.max(offset, this.startOffset); ; ) {
        const segment =
          this.#segments[countLeading(this.#segments, ({ summary }) => summary.endOffset <= next)];
        if (!segment) return batches;
        const more = await this.#use(segment)
          .read(next, Math.max(0, roomBytes))
          .catch((error) => {
            // What lies before the trouble is served. The next read reports it.
            if (batches.length === 0) throw error;
            return [];
          });
        const last = more.at(-1);
        for (const { bytes } of more) roomBytes -= bytes.length;
        if (!last || (roomBytes < 0 && batches.length > 0)) return batches;
        batches = batches.concat(more);
        next = last.lastOffset + 1;
        if (roomBytes <= 0 || next < segment.summary.endOffset || next < this.startOffset) return batches;
      }
    });
  }

  /** The first record held whose timestamp is this or later. */
  offsetAtTime(timestampMs: number): Promise<TimedOffset | undefined> {
    return this.#besideExpiry(async () => {
      for (const segment of [...this.#segments]) {
        if ((segment.summary.maxTimestampMs ?? Infinity) < timestampMs) continue;
        const found = await firstRecordAt(this.#use(segment), this.startOffset, timestampMs);
        if (found) return found;
      }
      return undefined;
    });
  }

  /** The first record held that has the highest timestamp. */
  async newestRecord(): Promise<TimedOffset | undefined> {
    let highestMs = -Infinity;
    for (const segment of [...this.#segments]) {
      highestMs = Math.max(highestMs, await highestTimestampMs(segment, this.startOffset));
    }
    return this.offsetAtTime(highestMs);
  }

  /** Moves the start past the batches that are due, and frees the files that hold nothing else. */
  async expire(expiry: Expiry): Promise<void> {
    this.#assertOpen();
    await this.#changes.take(async () => {
      const start = await startAfter(this.#segments, this.#start, expiry);
      if (start.offset === this.startOffset) return;
      // An empty file takes over from the last one: its name keeps the offsets from being used again.
      if (start.offset === this.endOffset) await (await this.#roll()).settle();
      const dueCount = countLeading(this.#segments, ({ summary }) => summary.baseOffset <= start.offset) - 1;
      const due = this.#segments.splice(0, dueCount);
      this.#start = start;
      try {
        await this.#checkpoint();
      } finally {
        // Even with no checkpoint, because this is what makes room on a full disk.
        for (const segment of due) {
          this.#indexed.delete(segment);
          await this.#place.disk.remove(segment.path);
          await this.#place.disk.syncFolder(this.#place.path);
        }
      }
    });
  }

  /** Finishes the writes that are waiting, and leaves nothing for recovery to read. */
  async close(): Promise<void> {
    await this.#stop('closing');
    const last = this.#segments.at(-1);
    if (last?.isSoiled) await last.settle().catch((error) => this.#place.warn(messageOf(error)));
    if (this.#isCheckpointBehind) await this.#checkpointOrWarn();
  }

  /** Fails the writes that are waiting, and stops using the files so that they can be removed. */
  abandon(): Promise<void> {
    return this.#stop('removed');
  }

  async #stop(state: 'closing' | 'removed'): Promise<void> {
    this.#state = state;
    await this.#appends.settled();
    await this.#changes.take(() => this.#checkpoints.take(async () => {}));
  }

  async #write(appends: Append[]): Promise<number[]> {
    if (this.#state === 'removed') this.#assertOpen();
    const last = this.#segments.at(-1);
    const segment = last && !(appends[0] && isFull(last.summary, appends[0])) ? last : await this.#roll();
    const { buffers, entries, firstOffsets } = layOut(
      segment.summary,
      appends,
      this.newestAppendedAtMs ?? -Infinity,
    );
    await this.#use(segment).write(buffers);
    for (const entry of entries) {
      segment.admit(entry);
      rememberProducer(this.#producers, entry);
      this.#bytesSinceCheckpoint += entry.endPosition - entry.position;
    }
    this.#isCheckpointBehind = true;
    if (this.#bytesSinceCheckpoint >= CHECKPOINT_INTERVAL_BYTES && !this.#isCheckpointing) {
      void this.#checkpointOrWarn();
    }
    return firstOffsets;
  }

  /** Returns an empty last segment. */
  async #roll(): Promise<Segment> {
    const last = this.#segments.at(-1);
    if (last?.summary.sizeBytes === 0) return last;
    if (last?.isSoiled) await last.settle();
    const segment = new Segment(this.#place, emptySummary(this.endOffset));
    this.#segments.push(segment);
    return segment;
  }

  #checkpoint(): Promise<void> {
    return this.#checkpoints.take(async () => {
      this.#isCheckpointBehind = false;
      this.#bytesSinceCheckpoint = 0;
      const segments = this.#segments.map(({ summary }) => summary);
      try {
        await writeCheckpoint(this.#place, { start: this.#start, segments, producers: [...this.#producers] });
      } catch (error) {
        this.#isCheckpointBehind = true;
        throw error;
      }
    });
  }

  async #checkpointOrWarn(): Promise<void> {
    this.#isCheckpointing = true;
    await this.#checkpoint().catch((error) =>
      this.#place.warn(`${messageOf(error)}. Nothing is lost, but the next start may be slower`),
    );
    this.#isCheckpointing = false;
  }

  /** Only the segments used last keep their index in memory. */
  #use(segment: Segment): Segment {
    this.#indexed.delete(segment);
    this.#indexed.add(segment);
    const [oldest] = this.#indexed;
    if (oldest && this.#indexed.size > MAX_INDEXED_SEGMENTS) {
      this.#indexed.delete(oldest);
      oldest.forgetIndex();
    }
    return segment;
  }

  /** A file that is removed under a reader looks like damage, so the reader starts again. */
  async #besideExpiry<T>(look: () => Promise<T>): Promise<T> {
    for (;;) {
      this.#assertOpen();
      const first = this.#segments[0];
      try {
        return await look();
      } catch (error) {
        if (!(error instanceof DamageError) || (this.#state === 'open' && first === this.#segments[0]))
          throw error;
      }
    }
  }

  #assertOpen(): void {
    if (this.#state === 'open') return;
    throw new StorageError(
      `${this.#place.path} has been ${this.#state === 'removed' ? 'removed' : 'closed'}`,
    );
  }
}
