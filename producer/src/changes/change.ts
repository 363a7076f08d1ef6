import { type Message, REMOVAL } from '@headway/common';
import type { Row } from './row.ts';

/** A message to send, and what the cache keeps of it. A removal has no fingerprint. */
export interface Change {
  key: string;
  value: string;
  predictionKey: string;
  fingerprint: string | null;
}

/** TfL's own text, with one more field. */
export function upsert(predictionKey: string, { json, summary }: Row): Change {
  // `join` makes a copy. `+` would make a view that keeps the whole board in memory.
  const value = [json.slice(0, -1), ',"predictionKey":', JSON.stringify(predictionKey), '}'].join('');
  return { key: summary.id, value, predictionKey, fingerprint: summary.fingerprint };
}

/** It keeps its old `timestamp`, so it displaces nothing for a reader that keeps the newest. */
export function removal(published: Message, removedAt: string): Change {
  const fields = { ...published, $type: undefined, timing: undefined, operationType: REMOVAL, removedAt };
  const { id, predictionKey } = published;
  return { key: String(id ?? ''), value: JSON.stringify(fields), predictionKey, fingerprint: null };
}
