import type { Cache } from '../changes/cache.ts';
import type { StreamFacts } from './publisher.ts';

/** The stream as we left it. */
export interface Position {
  topicId?: string;
  /** By partition, the offset after the last message that we know of. */
  ends: Record<number, number>;
  /** How many messages of ours may have landed beyond those ends. */
  unconfirmed: number;
}

export function positionOf({ topicId, bounds = [] }: StreamFacts): Position {
  const ends = Object.fromEntries(bounds.map(({ partition, high }) => [partition, high]));
  return { topicId, ends, unconfirmed: 0 };
}

/** Says why the stream cannot be shown to be as we left it, or gives `undefined` if it is. */
export function surpriseIn(
  { topicId, bounds }: StreamFacts,
  left: Position,
  cache: Cache,
): string | undefined {
  if (topicId && left.topicId && topicId !== left.topicId) return 'the stream has been made again';
  if (!bounds) return 'the broker does not say where the stream ends';

  const ends = positionOf({ topicId, bounds }).ends;
  for (const [partition, end] of Object.entries(left.ends)) {
    const found = ends[Number(partition)] ?? 0;
    if (found < end) return `partition ${partition} ends at offset ${found}, below the last one acknowledged`;
  }
  const added = bounds.reduce((sum, { partition, high }) => sum + high - (left.ends[partition] ?? 0), 0);
  if (added > left.unconfirmed) return 'the stream has messages that this producer cannot account for';

  const starts = new Map(bounds.map(({ partition, low }) => [partition, low]));
  const lost = cache
    .all()
    .filter((held) => held.status === 'settled' && held.offset < (starts.get(held.partition) ?? 0));
  return lost.length > 0
    ? `the stream no longer holds the messages of ${lost.length} predictions`
    : undefined;
}
