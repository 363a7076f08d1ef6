import type { Clock } from '../clock.ts';

export interface Rate {
  perSecond: number;
  burst: number;
}

/** A token bucket for each key, held as the time at which it will be full again. */
export class TokenBuckets {
  readonly #fullAtMs = new Map<string, number>();

  constructor(private readonly clock: Clock) {}

  /** How long until the bucket holds `amount`. 0 if it does now. */
  waitMs(key: string, rate: Rate, amount: number): number {
    const untilFullMs = Math.max(0, (this.#fullAtMs.get(key) ?? 0) - this.clock.now());
    return Math.max(0, Math.ceil(untilFullMs + ((amount - rate.burst) * 1000) / rate.perSecond));
  }

  /** Takes `amount`, even if that leaves the bucket in debt. */
  take(key: string, rate: Rate, amount: number): void {
    const fromMs = Math.max(this.#fullAtMs.get(key) ?? 0, this.clock.now());
    this.#fullAtMs.set(key, fromMs + (amount * 1000) / rate.perSecond);
  }

  forgetFull(): void {
    const nowMs = this.clock.now();
    for (const [key, fullAtMs] of this.#fullAtMs) if (fullAtMs <= nowMs) this.#fullAtMs.delete(key);
  }

  clear(): void {
    this.#fullAtMs.clear();
  }
}
