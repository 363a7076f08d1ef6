import type { StreamOverview } from '../api.ts';
import { sum } from '../format.ts';
import { lagOf, type Sample } from '../state/history.ts';

export function totalsOf({ partitions, groups }: StreamOverview, samples: Sample[]) {
  return {
    /** Counted by offsets, so a gap that a fault left counts too. */
    messages: sum(partitions.map(({ startOffset, endOffset }) => endOffset - startOffset)),
    sizeBytes: sum(partitions.map(({ sizeBytes }) => sizeBytes)),
    messagesPerSec: samples.at(-1)?.messagesIn ?? 0,
    lag: groups.length > 0 ? Math.max(...groups.map(lagOf)) : undefined,
  };
}

export function partitionOptions({ partitions }: StreamOverview) {
  return partitions.map((_, index) => [index, String(index)] as const);
}
