/** TfL makes a new snapshot about this often. */
export const BOARD_INTERVAL_MS = 30_000;

/** Simulated time since the start. It runs at `speed` times real time, and can be pushed forward. */
export class Clock {
  readonly #startedMs = performance.now();
  #advancedMs = 0;

  constructor(private readonly speed: number) {}

  get elapsedMs(): number {
    return (performance.now() - this.#startedMs) * this.speed + this.#advancedMs;
  }

  advance(ms: number): void {
    this.#advancedMs += ms;
  }

  /** For cache headers. A stopped clock may be stepped at any moment, so it promises no time at all. */
  realSec(simulatedMs: number): number {
    return this.speed === 0 ? 0 : Math.floor(simulatedMs / this.speed / 1000);
  }
}
