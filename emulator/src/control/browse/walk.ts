import { decodeBatch, type LogRecord } from '../../log/index.ts';
import type { Partition } from '../../streams/index.ts';

const READ_BYTES = 256 * 1024;

/** Goes through one partition's records in either direction, holding one read's worth at a time. */
export class Walk {
  /** Read and not yet taken, with the next one last. */
  #ahead: LogRecord[] = [];
  /** Where the last read ended. */
  #readTo: number;
  /** A log reads only forwards, so going back means guessing how many offsets make one read. */
  #strideOffsets = 128;

  /** `from` and `to` lie between messages: each is the offset of the one after. */
  constructor(
    readonly partition: Partition,
    from: number,
    private readonly to: number,
    private readonly isBackwards: boolean,
  ) {
    this.#readTo = from;
  }

  get next(): LogRecord | undefined {
    return this.#ahead.at(-1);
  }

  /** Where another walk would start, to go on from here. */
  get position(): number {
    return this.next ? this.next.offset + Number(this.isBackwards) : this.#readTo;
  }

  get needsRead(): boolean {
    if (this.next) return false;
    return this.isBackwards ? this.#readTo > this.#floor : this.#readTo < this.to;
  }

  take(): void {
    this.#ahead.pop();
  }

  /** May find nothing, in a gap or after a wrong guess, and then needs another read. */
  read(): Promise<void> {
    return this.isBackwards ? this.#readBackwards() : this.#readForwards();
  }

  get #floor(): number {
    return Math.max(this.to, this.partition.log.startOffset);
  }

  async #readForwards(): Promise<void> {
    const { log } = this.partition;
    const from = Math.max(this.#readTo, log.startOffset);
    const batches = await log.read(from, READ_BYTES);
    this.#readTo = Math.min((batches.at(-1)?.lastOffset ?? this.to) + 1, this.to);
    this.#ahead = recordsBetween(batches, from, this.#readTo).reverse();
  }

  async #readBackwards(): Promise<void> {
    const end = this.#readTo;
    const guess = Math.max(this.#floor, end - this.#strideOffsets);
    const batches = await this.partition.log.read(guess, READ_BYTES);
    if ((batches.at(-1)?.lastOffset ?? end) < end - 1) {
      this.#strideOffsets = Math.ceil((end - guess) / 2);
      return;
    }
    const needed = batches.filter(({ baseOffset }) => baseOffset < end);
    if (needed.reduce((sum, { bytes }) => sum + bytes.length, 0) < READ_BYTES / 2) this.#strideOffsets *= 2;
    // The first batch may begin before the guess, and is taken whole so as to be decoded once.
    this.#ahead = recordsBetween(needed, this.#floor, end);
    this.#readTo = Math.min(guess, this.#ahead[0]?.offset ?? guess);
  }
}

function recordsBetween(batches: { bytes: Buffer }[], from: number, to: number): LogRecord[] {
  return batches
    .flatMap(({ bytes }) => decodeBatch(bytes))
    .filter(({ offset }) => offset >= from && offset < to);
}
