import type { Outcome } from '../pipeline.ts';

/** `fetched` is `published` + `deduped` + `skipped`. Removals are counted apart. */
export interface PollFigures extends Outcome {
  feed: string;
  url: string;
  /** Counts the feed's polls. */
  iter: number;
  polledAtMs: number;
  deduped: number;
  /** In seconds. */
  elapsed: number;
}

export function isFresh({ verdict }: Outcome): boolean {
  return verdict === 'fresh' || verdict === 'reset';
}
