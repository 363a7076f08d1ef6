import type { Cache, Step } from '../changes/cache.ts';
import type { Position } from './position.ts';

/** The cache, where the stream ends, and the one way to change them. This one, for a dry run, saves nothing. */
export class State {
  position: Position = { ends: {}, unconfirmed: 0 };

  constructor(readonly cache: Cache) {}

  /** Applies the steps, and resolves once they would survive a crash. */
  async record(steps: Step[], position = this.position): Promise<void> {
    for (const step of steps) this.cache.apply(step);
    this.position = position;
  }

  async close(): Promise<void> {}
}
