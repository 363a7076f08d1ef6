import { lastPositions, positionKey } from '../../stream-message.ts';
import { type History, messagesSeenIn, type SeenMessage } from '../history.ts';
import type { Anomaly } from './anomaly.ts';

// What must hold of the stream itself, whoever reads it.

export function acknowledgedIn(history: History): SeenMessage[] {
  return history.filter(({ type }) => type === 'write').flatMap(messagesSeenIn);
}

/** Only an audit can tell a lost message from one that a group skipped. */
export function findLost(history: History): (Anomaly & SeenMessage)[] {
  return history.flatMap((step, stepIndex) => {
    if (step.type !== 'audit') return [];
    const held = new Set(step.messages.map(({ value }) => value));
    return acknowledgedIn(history.slice(0, stepIndex))
      .filter(({ value }) => !held.has(value))
      .map((message) => ({ ...message, kind: 'lost' as const, stepIndex }));
  });
}

export function findConflicts(history: History): Anomaly[] {
  const firstValues = new Map<string, string>();
  return history.flatMap((step, stepIndex) =>
    messagesSeenIn(step).flatMap((message) => {
      const firstValue = firstValues.get(positionKey(message)) ?? message.value;
      firstValues.set(positionKey(message), firstValue);
      return firstValue === message.value
        ? []
        : { ...message, kind: 'conflicting-offset' as const, stepIndex };
    }),
  );
}

/** Each write waits for the one before it, so it must land after it. */
export function findMisplacedWrites(history: History): Anomaly[] {
  const ends = new Map<number, number>();
  return history.flatMap((step, stepIndex) => {
    if (step.type !== 'write') return [];
    const stored = messagesSeenIn(step);
    const misplaced = stored.filter(({ partition, offset }) => offset < (ends.get(partition) ?? 0));
    for (const { partition, offset } of lastPositions(stored)) ends.set(partition, offset);
    return misplaced.map((message) => ({ ...message, kind: 'out-of-order' as const, stepIndex }));
  });
}

/** The extra copies of the scenario's own messages. A send that is retried may leave one. */
export function countDuplicates(history: History): number {
  const copies = new Map(acknowledgedIn(history).map(({ value }) => [value, new Set<string>()]));
  for (const message of history.flatMap(messagesSeenIn)) copies.get(message.value)?.add(positionKey(message));
  return [...copies.values()].reduce((sum, positions) => sum + positions.size - 1, 0);
}
