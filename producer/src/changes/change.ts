import { type Message, REMOVAL } from '@headway/common';
import type { Row } from './row.ts';

/** A message to send, and what the cache keeps of it. A removal has no fingerprint. */
export interface Change {
  key: string;
  value: string;
  predictionKey: string;
  kept: string;
  fingerprint: string | null;
}

// Where TfL puts them, first and last, these are cut from what is kept: they are 40% of a record.
const TYPE = /^\{"\$type":"[^"\\]*",/;
const TIMING = /,"timing":\{(?:"[^"\\]*":"[^"\\]*",?)*\}\}$/;

/** TfL's own text, with one more field. */
export function upsert(predictionKey: string, { json, summary }: Row): Change {
  const ending = `,"predictionKey":${JSON.stringify(predictionKey)}}`;
  const core = json.slice(TYPE.exec(json)?.[0].length ?? 1, TIMING.exec(json)?.index ?? -1);
  // `join` makes a copy, where `+` would make a view that holds on to the parts that were cut.
  const kept = ['{', core, ending].join('');
  const value = json.slice(0, -1) + ending;
  return { key: summary.id, value, predictionKey, kept, fingerprint: summary.fingerprint };
}

/** It keeps its old `timestamp`, so it displaces nothing for a reader that keeps the newest. */
export function removal(published: Message, removedAt: string): Change {
  const { id, predictionKey } = published;
  const value = JSON.stringify({ ...published, operationType: REMOVAL, removedAt });
  return { key: String(id ?? ''), value, predictionKey, kept: value, fingerprint: null };
}
