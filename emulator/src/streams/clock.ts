import { StreamingError } from './errors.ts';
import type { CatalogLedger } from './stored.ts';

const MAX_OFFSET_YEARS = 1000;
const YEAR_MS = 365 * 24 * 3_600_000;

/**
 * Real time plus a stored offset, which tests raise to skip a wait. It follows the machine's clock forward, as
 * after a suspend. When that steps back, it goes on at real speed from where it was.
 */
export class Clock {
  readonly #wallMs: () => number;
  readonly #monotonicMs: () => number;
  /** The furthest that the machine's clock has been ahead of the monotonic one. */
  #leadMs = -Infinity;
  #latestMs = 0;
  #rewoundMs = 0;

  /** A test's `realNowMs` stands for both of the machine's clocks. */
  constructor(
    private readonly ledger: CatalogLedger,
    realNowMs?: () => number,
  ) {
    // Taken now, so that a test runner's fake timers do not reach an emulator that is already running.
    this.#wallMs = realNowMs ?? Date.now;
    const nanoseconds = process.hrtime.bigint;
    this.#monotonicMs = realNowMs ?? (() => Number(nanoseconds()) / 1e6);
  }

  get offsetMs(): number {
    return this.ledger.table('clock').get('offsetMs') ?? 0;
  }

  /** Never goes back, but at a reset. */
  now(): number {
    const wallMs = this.#wallMs();
    const monotonicMs = this.#monotonicMs();
    this.#leadMs = Math.max(this.#leadMs, wallMs - monotonicMs);
    const realMs = Math.max(wallMs, Math.floor(monotonicMs + this.#leadMs));
    this.#latestMs = Math.max(this.#latestMs, realMs + this.offsetMs);
    return this.#latestMs;
  }

  /** Moves with `now()`, but not back at a reset: for the age of what outlives one, such as a connection. */
  steadyMs(): number {
    return this.now() + this.#rewoundMs;
  }

  async advance(advanceMs: number): Promise<void> {
    if (!Number.isSafeInteger(advanceMs) || advanceMs < 0) {
      throw new StreamingError(
        'invalid',
        'advanceMs must be a whole number, 0 or more: the clock never moves back',
      );
    }
    const offsetMs = this.offsetMs + advanceMs;
    if (offsetMs > MAX_OFFSET_YEARS * YEAR_MS) {
      throw new StreamingError(
        'invalid',
        `advanceMs would put the clock over ${MAX_OFFSET_YEARS} years ahead`,
      );
    }
    await this.ledger.write([{ table: 'clock', key: 'offsetMs', value: offsetMs }]);
  }

  /** Goes back to the machine's time, once a reset has cleared the stored offset. */
  rewind(): void {
    const beforeMs = this.now();
    this.#leadMs = -Infinity;
    this.#latestMs = 0;
    this.#rewoundMs += Math.max(0, beforeMs - this.now());
  }
}
