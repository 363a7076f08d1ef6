import { decodeBatch, type LogRecord, type StoredBatch } from '../../log/index.ts';
import type { Partition } from '../../streams/index.ts';
import type { MessageRow } from './rows.ts';

const READ_BYTES = 256 * 1024;

export interface Course {
  /** These two lie between messages: each is the offset of the one after. */
  from: number;
  to: number;
  isBackwards: boolean;
  /** No more rows than this will be taken. */
  limit: number;
  /** Nothing for a record that is not wanted. */
  rowOf(record: LogRecord): MessageRow | undefined;
}

interface ReadRecord {
  offset: number;
  timestampMs: number;
  row?: MessageRow;
}

/** Goes through one partition in either direction. It keeps no batch, since hundreds may walk side by side. */
export class Walk {
  /** Read and not yet taken, with the next one last. */
  #ahead: ReadRecord[] = [];
  /** Where the last read ended. */
  #readTo: number;
  /** A log reads only forwards, so going back means guessing how many offsets make one read. */
  #strideOffsets = 128;

  constructor(
    readonly partition: Partition,
    private readonly course: Course,
  ) {
    this.#readTo = course.from;
  }

  get next(): ReadRecord | undefined {
    return this.#ahead.at(-1);
  }

  /** Where another walk would start, to go on from here. */
  get position(): number {
    return this.next ? this.#placeBefore(this.next) : this.#readTo;
  }

  get needsRead(): boolean {
    if (this.next) return false;
    return this.course.isBackwards ? this.#readTo > this.#floor : this.#readTo < this.course.to;
  }

  take(): MessageRow | undefined {
    return this.#ahead.pop()?.row;
  }

  /** May find nothing, in a gap or after a wrong guess, and then needs another read. */
  async read(): Promise<void> {
    const records = await (this.course.isBackwards ? this.#readBackwards() : this.#readForwards());
    let rows = 0;
    for (const record of records) {
      if (rows === this.course.limit) {
        this.#readTo = this.#placeBefore(record);
        break;
      }
      const row = this.course.rowOf(record);
      if (row) rows++;
      this.#ahead.push({ offset: record.offset, timestampMs: record.timestampMs, row });
    }
    this.#ahead.reverse();
  }

  get #floor(): number {
    return Math.max(this.course.to, this.partition.log.startOffset);
  }

  #placeBefore({ offset }: { offset: number }): number {
    return this.course.isBackwards ? offset + 1 : offset;
  }

  async #readForwards(): Promise<LogRecord[]> {
    const { log } = this.partition;
    const from = Math.max(this.#readTo, log.startOffset);
    const batches = await log.read(from, READ_BYTES);
    this.#readTo = Math.min((batches.at(-1)?.lastOffset ?? Infinity) + 1, this.course.to);
    return recordsBetween(batches, from, this.#readTo);
  }

  async #readBackwards(): Promise<LogRecord[]> {
    const end = this.#readTo;
    const guess = Math.max(this.#floor, end - this.#strideOffsets);
    const batches = await this.partition.log.read(guess, READ_BYTES);
    if ((batches.at(-1)?.lastOffset ?? end) < end - 1) {
      this.#strideOffsets = Math.ceil((end - guess) / 2);
      return [];
    }
    const needed = batches.filter(({ baseOffset }) => baseOffset < end);
    if (needed.reduce((sum, { bytes }) => sum + bytes.length, 0) < READ_BYTES / 2) this.#strideOffsets *= 2;
    // The first batch may begin before the guess, and is taken whole so as to be decoded once.
    const records = recordsBetween(needed, this.#floor, end);
    this.#readTo = Math.min(guess, records[0]?.offset ?? guess);
    return records.reverse();
  }
}

function recordsBetween(batches: StoredBatch[], from: number, to: number): LogRecord[] {
  return batches
    .flatMap(({ bytes }) => decodeBatch(bytes))
    .filter(({ offset }) => offset >= from && offset < to);
}
