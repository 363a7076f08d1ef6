/** The protocol that a stream is reached by. */
export type Via = 'kafka' | 'rest';

export interface Position {
  partition: number;
  offset: number;
}

/** Where to start in each partition: its oldest message, its end, an offset, or the first message since a time. */
export type Place = 'start' | 'end' | { offset: number } | { timeMs: number };

export interface StreamMessage extends Position {
  /** In epoch milliseconds. */
  timestamp: number;
  key: Buffer | null;
  /** In order, each with one name, as the Kafka client gives them. REST shows none. */
  headers?: Record<string, Buffer>[];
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

/** Kafka stores the offset to read next, not the last one read. */
export function nextPositions(messages: Iterable<Position>): Position[] {
  return lastPositions(messages).map(({ partition, offset }) => ({ partition, offset: offset + 1 }));
}
