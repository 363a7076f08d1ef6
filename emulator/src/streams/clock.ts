import { StreamingError } from './errors.ts';
import type { CatalogLedger } from './stored.ts';

const MAX_OFFSET_YEARS = 1000;
const YEAR_MS = 365 * 24 * 3_600_000;

/** Real time plus a stored offset, which tests raise to skip a wait. */
export class Clock {
  #latestMs = 0;
  #rewoundMs = 0;

  constructor(
    private readonly ledger: CatalogLedger,
    private readonly realNowMs: () => number,
  ) {}

  get offsetMs(): number {
    return this.ledger.table('clock').get('offsetMs') ?? 0;
  }

  /** Never goes back, even if the machine's clock does. */
  now(): number {
    this.#latestMs = Math.max(this.#latestMs, this.realNowMs() + this.offsetMs);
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

  /** Lets time go back, once a reset has cleared the stored offset. */
  rewind(): void {
    const beforeMs = this.now();
    this.#latestMs = 0;
    this.#rewoundMs += Math.max(0, beforeMs - this.now());
  }
}
