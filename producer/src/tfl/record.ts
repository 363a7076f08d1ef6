import type { Prediction } from '@headway/common';
import { IDENTITY_FIELDS } from '../changes/identity.ts';

// A real row has about 900 characters and two levels. Within these limits, OCI takes any row as a message.
export const MAX_ROW_CHARACTERS = 100_000;
const MAX_ROW_DEPTH = 32;
const MAX_ID_BYTES = 256;

export function isPrediction(row: unknown): row is Prediction {
  if (typeof row !== 'object' || row === null) return false;
  const record = row as Prediction;
  const parts = IDENTITY_FIELDS.map((name) => record[name] ?? '');
  return (
    parts.some((part) => part !== '') &&
    parts.every((part) => typeof part !== 'object') &&
    Buffer.byteLength(String(record.id)) <= MAX_ID_BYTES &&
    isShallow(record, MAX_ROW_DEPTH)
  );
}

function isShallow(value: unknown, depthLeft: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  for (const name in value) {
    if (depthLeft <= 0 || !isShallow((value as Prediction)[name], depthLeft - 1)) return false;
  }
  return depthLeft > 0;
}
