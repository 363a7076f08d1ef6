import {
  type Batch,
  copyRecord,
  decodeBatch,
  type Log,
  type LogRecord,
  payloadBytes,
  type StoredBatch,
} from '../../log/index.ts';
import type { Stream } from '../catalog/resources.ts';
import { isNotFound, StreamingError } from '../errors.ts';
import { MIB } from '../limits.ts';

/** The rules that a partition applies, which depend on more than the partition. */
export interface PartitionRules {
  now(): number;
  warn(message: string): void;
  /** The stream as it is now: its name and settings can change. */
  current(stream: Stream): Stream;
  /** Retention keeps this offset and all after it. */
  keepFromOffset(stream: Stream, partition: number): number | undefined;
}

export interface Bounds {
  startOffset: number;
  endOffset: number;
}

export interface RecordQuery {
  limit: number;
  /** Of keys, values and headers. The first record is returned whatever its size. */
  maxBytes: number;
}

/** One partition's log, as clients see it: with retention applied before every read. */
export class Partition {
  /** Since the emulator started. */
  readonly traffic = { messagesIn: 0, bytesIn: 0, bytesOut: 0 };
  /** Of those written or read since the emulator started, stored or inflated. */
  largestBatchBytes = 0;
  readonly #listeners = new Set<() => void>();

  constructor(
    private readonly created: Stream,
    readonly index: number,
    readonly log: Log,
    private readonly rules: PartitionRules,
  ) {}

  get stream(): Stream {
    return this.rules.current(this.created);
  }

  get endOffset(): number {
    return this.log.endOffset;
  }

  async bounds(): Promise<Bounds> {
    await this.applyRetention();
    return { startOffset: this.log.startOffset, endOffset: this.log.endOffset };
  }

  /** Takes its place in the log at once, and resolves with the first offset when it is on disk. */
  async append(batches: Batch[], options: { skipOffsets?: number; writeId?: number }): Promise<number> {
    const maxSegmentOffsets = this.stream.settings.segmentOffsets;
    const baseOffset = await this.log.append(batches, {
      ...options,
      appendedAtMs: this.rules.now(),
      maxSegmentOffsets,
    });
    for (const batch of batches) {
      this.traffic.messagesIn += batch.recordCount;
      this.traffic.bytesIn += batch.payloadBytes;
      this.largestBatchBytes = Math.max(this.largestBatchBytes, batch.payloadBytes, batch.bytes.length);
    }
    this.wake();
    return baseOffset;
  }

  /** Calls the listener after each write, and when the stream is removed. Returns the way to stop. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  wake(): void {
    for (const listener of [...this.#listeners]) listener();
  }

  /** Whole batches, from the one that holds the offset. `readAhead` is what the log has already given for it. */
  async read(offset: number, maxBytes: number, readAhead?: StoredBatch[]): Promise<StoredBatch[]> {
    const batches = await this.#batchesFrom(offset, maxBytes, readAhead);
    for (const batch of batches) this.traffic.bytesOut += batch.bytes.length;
    return batches;
  }

  async readRecords(offset: number, query: RecordQuery): Promise<LogRecord[]> {
    const records = await this.peek(offset, query);
    for (const record of records) this.traffic.bytesOut += payloadBytes(record);
    return records;
  }

  /** Reads records without counting as traffic. */
  async peek(offset: number, { limit, maxBytes }: RecordQuery): Promise<LogRecord[]> {
    const records: LogRecord[] = [];
    let sizeBytes = 0;
    // Small reads first, as a client may want only one message.
    let readBytes = Math.min(limit * 1024, MIB);
    let batches = await this.#batchesFrom(offset, readBytes);
    while (batches.length > 0) {
      for (const batch of batches) {
        for (const record of decodeBatch(batch.bytes)) {
          if (record.offset < offset) continue;
          sizeBytes += payloadBytes(record);
          if (sizeBytes > maxBytes && records.length > 0) return records;
          if (records.push(record) >= limit) return records;
        }
        offset = batch.lastOffset + 1;
      }
      readBytes = Math.min(2 * readBytes, MIB);
      batches = await this.log.read(offset, readBytes);
      // Retention overtook this read. The next one will report it.
      if (offset < this.log.startOffset) break;
    }
    return records;
  }

  /** Nothing if retention has dropped it. */
  async recordAt(offset: number): Promise<LogRecord | undefined> {
    const [batch] = await this.log.read(Math.max(offset, this.log.startOffset), 1);
    return batch && copyRecord(batch.bytes, offset);
  }

  /** Every batch still held, from the offset to the present end. */
  async *scan(offset: number): AsyncGenerator<StoredBatch> {
    const { endOffset } = this.log;
    while (Math.max(offset, this.log.startOffset) < endOffset) {
      const batches = await this.log.read(Math.max(offset, this.log.startOffset), MIB);
      yield* batches;
      offset = (batches.at(-1)?.lastOffset ?? endOffset) + 1;
    }
  }

  /** The first message at or after the time. */
  async offsetAtTime(timestampMs: number): Promise<{ offset: number; timestampMs: number } | undefined> {
    await this.applyRetention();
    return this.log.offsetAtTime(timestampMs);
  }

  async newestRecord(): Promise<{ offset: number; timestampMs: number } | undefined> {
    await this.applyRetention();
    return this.log.newestRecord();
  }

  /** Where the partition would begin at that time, if its stream had these settings. */
  async startOffsetBy(timeMs: number, stream: Stream): Promise<number> {
    const expiry = this.#expiryAt(timeMs, stream);
    return expiry ? this.log.startOffsetAfter(expiry) : this.log.startOffset;
  }

  async applyRetention(): Promise<void> {
    const expiry = this.#expiryAt(this.rules.now(), this.stream);
    if (!expiry) return;
    // Even on a full disk the log hides what is due, so reads can go on.
    await this.log.expire(expiry).catch((error: Error) => {
      if (!isNotFound(error)) this.rules.warn(error.message);
    });
  }

  /** Nothing if no message is due. */
  #expiryAt(timeMs: number, stream: Stream) {
    const { retentionSec } = stream.settings;
    const appendedUpToMs = timeMs - retentionSec * 1000;
    if (retentionSec === 0 || (this.log.oldestAppendedAtMs ?? Infinity) > appendedUpToMs) return undefined;
    return { appendedUpToMs, keepFromOffset: this.rules.keepFromOffset(stream, this.index) };
  }

  async #batchesFrom(offset: number, maxBytes: number, readAhead?: StoredBatch[]): Promise<StoredBatch[]> {
    await this.applyRetention();
    this.#checkIsHeld(offset);
    const batches = readAhead ?? (await this.log.read(offset, maxBytes));
    this.largestBatchBytes = Math.max(this.largestBatchBytes, batches[0]?.bytes.length ?? 0);
    // Checked again, since retention may have moved meanwhile, and nothing is to be skipped in silence.
    this.#checkIsHeld(offset);
    return batches;
  }

  #checkIsHeld(offset: number): void {
    const { startOffset, endOffset } = this.log;
    if (offset >= startOffset && offset <= endOffset) return;
    const asked = `Offset ${offset} was asked of partition ${this.index} of ${this.stream.name}`;
    throw offset < startOffset
      ? new StreamingError(
          'behind-retention',
          'The cursor is outside the retention period and is now invalid',
          `${asked}, but retention has dropped all before ${startOffset}.`,
        )
      : new StreamingError(
          'beyond-end',
          'The offset is out of range',
          `${asked}, which ends at ${endOffset}.`,
        );
  }
}
