import type { StoredBatch } from '../../log/index.ts';
import type { Partition } from '../../streams/index.ts';
import type { ReplyBudget } from '../../streams/reply-budget.ts';

/** A client that takes longer to come back would gain nothing. */
const KEEP_MS = 1000;

interface Read {
  offset: number;
  batches: Promise<StoredBatch[] | undefined>;
  drop(): void;
}

/** What one connection is likely to fetch next. It is read and checked while the client takes the reply before. */
export class ReadAhead {
  readonly #reads = new Map<Partition, Read>();

  constructor(private readonly budget: ReplyBudget) {}

  start(partition: Partition, offset: number, maxBytes: number): void {
    this.#reads.get(partition)?.drop();
    if (!this.budget.hasPlentyFor(maxBytes)) return;
    const drop = () => {
      this.#reads.delete(partition);
      clearTimeout(timer);
      release();
    };
    const timer = setTimeout(drop, KEEP_MS).unref();
    const release = this.budget.hold(maxBytes, drop);
    // If it fails, the Fetch reads for itself, and reports why.
    const batches = partition.log.read(offset, maxBytes).catch(() => undefined);
    this.#reads.set(partition, { offset, batches, drop });
  }

  take(partition: Partition, offset: number): Promise<StoredBatch[] | undefined> | undefined {
    const read = this.#reads.get(partition);
    read?.drop();
    return read?.offset === offset ? read.batches : undefined;
  }
}
