import { hash } from 'node:crypto';
import type { Prediction } from '@headway/common';

/** These say when a record was made, not what it predicts. Most move on every row of every board. */
const IGNORED = new Set([
  '$type',
  'timestamp',
  'timeToStation',
  'timing',
  'modified',
  'created',
  'lastUpdated',
]);

/** 72 bits, which is plenty where a fingerprint is only ever compared with its own prediction's last. */
const LENGTH = 12;

/** Nearly every record has the same fields as the one before, so their names are sorted once. */
let layout = layoutOf([]);

/** Equal for two records that predict the same thing, whatever the order of their fields. */
export function fingerprint(record: Prediction): string {
  const names = Object.keys(record);
  const isSame = names.length === layout.names.length && names.every((name, at) => name === layout.names[at]);
  if (!isSame) layout = layoutOf(names);
  const values = layout.counted.map((name) => canonical(record[name]));
  return hash('blake2b512', layout.heading + JSON.stringify(values), 'base64').slice(0, LENGTH);
}

function layoutOf(names: string[]) {
  const counted = names.filter((name) => !IGNORED.has(name)).sort();
  return { names, counted, heading: JSON.stringify(counted) };
}

function canonical(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(canonical);
  const names = Object.keys(value).sort();
  return { names, values: names.map((name) => canonical((value as Prediction)[name])) };
}
