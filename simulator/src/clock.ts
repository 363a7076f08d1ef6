/** TfL makes a new snapshot about this often. */
export const BOARD_INTERVAL_MS = 30_000;

/** What a response may say about caching, in real seconds. */
export interface Freshness {
  lifetimeSec: number;
  ageSec: number;
}

/** Simulated time since the start. It runs at `speed` times real time, and can be pushed forward. */
export class Clock {
  readonly #startedMs = performance.now();
  #advancedMs = 0;

  constructor(private readonly speed: number) {}

  advance(ms: number): void {
    this.#advancedMs += ms;
  }

  boardNumber(): number {
    return Math.floor(this.#elapsedMs() / BOARD_INTERVAL_MS);
  }

  /** A stopped clock may be stepped at any moment, so its boards promise no lifetime. */
  freshness(): Freshness {
    if (this.speed === 0) return { lifetimeSec: 0, ageSec: 0 };
    const realSec = (simulatedMs: number) => Math.floor(simulatedMs / this.speed / 1000);
    return {
      lifetimeSec: realSec(BOARD_INTERVAL_MS),
      ageSec: realSec(this.#elapsedMs() % BOARD_INTERVAL_MS),
    };
  }

  #elapsedMs(): number {
    return (performance.now() - this.#startedMs) * this.speed + this.#advancedMs;
  }
}
