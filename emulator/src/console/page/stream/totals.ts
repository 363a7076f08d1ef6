import type { StreamOverview } from '../api.ts';
import { number, sum } from '../format.ts';
import type { Sample } from '../state/history.ts';

/** Counted by offsets, so a gap that a fault left counts too. */
export function messagesIn({ partitions }: StreamOverview): number {
  return sum(partitions.map(({ startOffset, endOffset }) => endOffset - startOffset));
}

export function sizeBytesOf({ partitions }: StreamOverview): number {
  return sum(partitions.map(({ sizeBytes }) => sizeBytes));
}

/** Messages a second, or a dash while that is not known. */
export function writeRate(samples: Sample[]): string {
  const perSec = samples.at(-1)?.messagesIn;
  return perSec === undefined ? '–' : number(perSec);
}

export function partitionOptions({ partitions }: StreamOverview) {
  return partitions.map((_, index) => [index, String(index)] as const);
}
