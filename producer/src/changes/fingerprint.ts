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

/** Equal for two records that predict the same thing, whatever the order of their fields. */
export function fingerprint(record: Prediction): string {
  const names = Object.keys(record).filter((name) => !IGNORED.has(name));
  return hash('blake2b512', JSON.stringify(inNameOrder(record, names)), 'base64');
}

function inNameOrder(object: Prediction, names: string[]): unknown[] {
  const fields = [];
  for (const name of names.sort()) fields.push(name, canonical(object[name]));
  return fields;
}

function canonical(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(canonical);
  return { fields: inNameOrder(value as Prediction, Object.keys(value)) };
}
