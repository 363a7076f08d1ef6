import type { StoredBatch } from '../log/index.ts';
import type { Partition } from '../streams/index.ts';
import type { Failure } from './errors.ts';
import type { Exchange } from './exchange.ts';
import { unknownTopicId } from './topics.ts';

const MAX_REPLY_BYTES = 16 * 1024 * 1024;
const MAX_WAIT_MS = 300_000;

/** What a Fetch has gathered so far from one partition. */
export class Share {
  readonly batches: StoredBatch[] = [];
  nextOffset: number;
  partition: Partition | undefined;
  failure: Failure | undefined;

  constructor(
    /** Null if it was asked for by an id that no topic has. */
    readonly topic: string | null,
    readonly index: number,
    readonly firstOffset: number,
    public roomBytes: number,
  ) {
    this.nextOffset = firstOffset;
  }

  get isAtEnd(): boolean {
    return this.nextOffset === this.partition?.endOffset;
  }
}

/** Fills the shares of one Fetch. After a write it reads only what is new. */
export class Gathering {
  #sizeBytes = 0;
  /** There is an error to report, or more to read than fits. */
  #isDue = false;
  /** A batch did not fit the reply, so the partitions after it are not read at all. */
  #isFull = false;

  constructor(
    private readonly shares: Share[],
    private readonly wanted: { maxWaitMs: number; minBytes: number; maxBytes: number },
    private readonly exchange: Exchange,
  ) {}

  async finish(): Promise<void> {
    const { connection } = this.exchange.session;
    const deadlineMs = performance.now() + Math.min(this.wanted.maxWaitMs, MAX_WAIT_MS);
    await this.#readAll();
    while (!this.#isDue && this.#sizeBytes < this.wanted.minBytes && !connection.isEnded) {
      const leftMs = Math.ceil(deadlineMs - performance.now());
      if (leftMs <= 0) return;
      if (this.shares.every((share) => share.isAtEnd))
        await connection.wait(leftMs, (wake) => this.#watch(wake));
      await this.#readAll();
    }
  }

  #watch(onChange: () => void): () => void {
    const stops = this.shares.map(({ partition }) => partition?.onChange(onChange));
    return () => {
      for (const stop of stops) stop?.();
    };
  }

  async #readAll(): Promise<void> {
    const { exchange } = this;
    for (const share of this.shares) {
      share.failure =
        share.topic === null
          ? exchange.fail(unknownTopicId())
          : await exchange.onTopic(share.topic, (stream) =>
              this.#read(share, exchange.service.partitions.get(stream, share.index)),
            );
      this.#isDue ||= share.failure !== undefined;
    }
  }

  async #read(share: Share, partition: Partition): Promise<undefined> {
    share.partition = partition;
    if (share.isAtEnd || this.#isFull) return;
    const { endOffset } = partition;
    const replyRoomBytes = () => Math.min(this.wanted.maxBytes, MAX_REPLY_BYTES) - this.#sizeBytes;
    for (const batch of await partition.read(share.nextOffset, Math.min(share.roomBytes, replyRoomBytes()))) {
      const sizeBytes = batch.bytes.length;
      this.#isFull ||= sizeBytes > replyRoomBytes();
      // A reply's first batch goes out whatever its size, or a reader could never get past a large one.
      if (this.#sizeBytes > 0 && (this.#isFull || sizeBytes > share.roomBytes)) break;
      share.batches.push(batch);
      share.nextOffset = batch.lastOffset + 1;
      share.roomBytes -= sizeBytes;
      this.#sizeBytes += sizeBytes;
    }
    this.#isDue ||= this.#isFull || share.nextOffset < endOffset;
  }
}
