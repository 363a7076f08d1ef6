import type { Cache, Step } from '../changes/cache.ts';
import type { EndOffsets } from '../publish/publisher.ts';

/** The cache, and the one way to change it. */
export interface State {
  readonly cache: Cache;
  /** Applies a step, and resolves once it would survive a crash. */
  record(step: Step, ends?: EndOffsets): Promise<void>;
  /** Starts afresh, and says so, if a stream that ends here cannot be the one that we wrote to. */
  setAsideIfAhead(ends: EndOffsets): Promise<boolean>;
  close(): Promise<void>;
}

/** The state of a dry run, which touches no file. */
export function unsavedState(cache: Cache): State {
  return {
    cache,
    record: async (step) => cache.apply(step),
    setAsideIfAhead: async () => false,
    close: async () => {},
  };
}
