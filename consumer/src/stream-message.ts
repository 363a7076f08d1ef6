/** The protocol that a stream is reached by. */
export type Via = 'kafka' | 'rest';

export interface Position {
  partition: number;
  offset: number;
}

export interface StreamMessage extends Position {
  value: Buffer | null;
}

/** The highest offset in each partition. */
export function lastPositions(positions: Iterable<Position>): Position[] {
  const last = new Map<number, number>();
  for (const { partition, offset } of positions) {
    last.set(partition, Math.max(offset, last.get(partition) ?? offset));
  }
  return [...last].map(([partition, offset]) => ({ partition, offset }));
}

export function positionKey({ partition, offset }: Position): string {
  return `${partition}@${offset}`;
}
