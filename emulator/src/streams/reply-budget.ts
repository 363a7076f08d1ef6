import type { Via } from './admission/call.ts';
import type { Refusals } from './admission/refusals.ts';
import { StreamingError } from './errors.ts';
import { MIB } from './limits.ts';

/** At this, readers wait for room. */
const BUDGET_BYTES = 64 * MIB;
/** Beyond this, a reader gets a small share, so that there is room for many. */
const PLENTY_BYTES = BUDGET_BYTES / 2;
const SMALL_SHARE_BYTES = MIB;
/** Beyond this, the clients that have stalled are hung up on. */
const SCARCE_BYTES = (BUDGET_BYTES * 3) / 4;
const STALL_MS = 2000;
/** A socket's own buffer is as large. */
const UNCOUNTED_BYTES = 16 * 1024;

interface Held {
  sizeBytes: number;
  sinceMs: number;
  giveUp(): void;
}

/** Leave to read this much for a reply. */
export interface Grant {
  maxBytes: number;
  release(): void;
}

/** Bounds the memory of all replies that are being read or sent, over Kafka and REST together. */
export class ReplyBudget {
  /** Oldest first. */
  readonly #held = new Set<Held>();
  readonly #waiting: (() => void)[] = [];
  #heldBytes = 0;
  #grantedBytes = 0;
  #admission: NodeJS.Immediate | undefined;
  #stallTimer: NodeJS.Timeout | undefined;

  constructor(private readonly refusals: Pick<Refusals, 'note'>) {}

  hasPlentyFor(sizeBytes: number): boolean {
    return this.#waiting.length === 0 && this.#heldBytes + this.#grantedBytes + sizeBytes <= PLENTY_BYTES;
  }

  /** Waits for room. A reply's first batch goes out whatever its size, so `firstBatchBytes` are set aside too. */
  grant(wantedBytes: number, firstBatchBytes: number): Promise<Grant> {
    return new Promise((resolve) => {
      this.#waiting.push(() => {
        const maxBytes = this.hasPlentyFor(wantedBytes)
          ? wantedBytes
          : Math.min(wantedBytes, SMALL_SHARE_BYTES);
        const sizeBytes = Math.max(maxBytes, firstBatchBytes);
        this.#grantedBytes += sizeBytes;
        const release = () => {
          this.#grantedBytes -= sizeBytes;
          this.#admitSoon();
        };
        resolve({ maxBytes, release });
      });
      if (this.#waiting.length === 1) this.#admitNext();
    });
  }

  /** Counts bytes until the returned function is called. If they stay while room is scarce, `giveUp` must drop them. */
  hold(sizeBytes: number, giveUp: () => void): () => void {
    if (sizeBytes < UNCOUNTED_BYTES) return () => {};
    const held = { sizeBytes, giveUp, sinceMs: performance.now() };
    this.#held.add(held);
    this.#heldBytes += sizeBytes;
    this.#dropStalled();
    return () => this.#letGo(held);
  }

  /** As `hold`, for bytes that only hanging up can drop. */
  holdReply(sizeBytes: number, via: Via, hangUp: () => void): () => void {
    return this.hold(sizeBytes, () => {
      hangUp();
      const explanation = `A connection was closed because its client left a reply untaken for ${STALL_MS / 1000} seconds, while such replies took over ${SCARCE_BYTES / MIB} MiB in all.`;
      this.refusals.note(new StreamingError('over-quota', explanation), { via, operation: 'connection' });
    });
  }

  #letGo(held: Held): void {
    if (!this.#held.delete(held)) return;
    this.#heldBytes -= held.sizeBytes;
    this.#admitSoon();
  }

  /** Not at once: the bytes that were let go may be on their way to the next holder. */
  #admitSoon(): void {
    if (this.#waiting.length === 0) return;
    this.#admission ??= setImmediate(() => {
      this.#admission = undefined;
      this.#admitNext();
    });
  }

  /** One for each turn of the event loop, so that a crowd of readers does not hold up other requests. */
  #admitNext(): void {
    if (this.#heldBytes + this.#grantedBytes >= BUDGET_BYTES) return;
    this.#waiting.shift()?.();
    this.#admitSoon();
  }

  #dropStalled(): void {
    for (const held of this.#held) {
      if (this.#heldBytes <= SCARCE_BYTES) return;
      const leftMs = held.sinceMs + STALL_MS - performance.now();
      if (leftMs > 0) {
        clearTimeout(this.#stallTimer);
        this.#stallTimer = setTimeout(() => this.#dropStalled(), leftMs).unref();
        return;
      }
      this.#letGo(held);
      held.giveUp();
    }
  }
}
