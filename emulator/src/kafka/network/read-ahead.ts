import type { StoredBatch } from '../../log/index.ts';
import type { Partition } from '../../streams/index.ts';
import type { ReplyBudget } from '../../streams/reply-budget.ts';

/** A client that takes longer to come back would gain nothing. */
const KEEP_MS = 1000;
/** One read serves several replies, which spreads the cost of finding the place and waking a thread. */
const READ_BYTES = 4 * 1024 * 1024;

interface Read {
  /** Of the first batch that has not been taken. */
  offset: number;
  batches: Promise<StoredBatch[]>;
  drop(): void;
}

/** What one connection is likely to fetch next. It is read and checked while the client takes the reply before. */
export class ReadAhead {
  readonly #reads = new Map<Partition, Read>();

  constructor(private readonly budget: ReplyBudget) {}

  start(partition: Partition, offset: number, replyBytes: number): void {
    const earlier = this.#reads.get(partition);
    if (earlier?.offset === offset) return;
    earlier?.drop();
    const maxBytes = Math.max(replyBytes, this.#reads.size === 0 ? READ_BYTES : 0);
    if (!this.budget.hasPlentyFor(maxBytes)) return;
    const drop = () => {
      if (this.#reads.get(partition)?.drop === drop) this.#reads.delete(partition);
      clearTimeout(timer);
      release();
    };
    const timer = setTimeout(drop, KEEP_MS).unref();
    const release = this.budget.hold(maxBytes, drop);
    // If it fails, the Fetch reads for itself, and reports why.
    const batches = partition.log.read(offset, maxBytes).catch(() => []);
    this.#reads.set(partition, { offset, batches, drop });
  }

  /** As the log would give them: the first batch whatever its size, then those that fit. */
  async take(partition: Partition, offset: number, maxBytes: number): Promise<StoredBatch[] | undefined> {
    const read = this.#reads.get(partition);
    if (read?.offset !== offset) return undefined;
    const batches = await read.batches;
    let roomBytes = maxBytes;
    const end = batches.findIndex(({ bytes }, index) => {
      roomBytes -= bytes.length;
      return roomBytes < 0 && index > 0;
    });
    const taken = batches.splice(0, end < 0 ? batches.length : end);
    const last = taken.at(-1);
    if (last && batches.length > 0) read.offset = last.lastOffset + 1;
    else read.drop();
    return last && taken;
  }
}
