import { REMOVAL } from '@headway/common';
import { COMMA, OPEN_BRACE } from '../tfl/json-bytes.ts';
import type { Held } from './cache.ts';
import { findFields } from './fields.ts';
import type { Row } from './row.ts';

/** A message that is to be sent. `key` is its `predictionKey`. */
export type Change =
  { kind: 'upsert'; key: string; row: Row } | { kind: 'removal'; key: string; row: Row; clockMs: number };

/** The first two are 40% of a record, and say nothing of a bus that has gone. The rest are written anew. */
const NOT_REPEATED = ['$type', 'timing', 'operationType', 'predictionKey', 'removedAt'];

export function removal({ key, row }: Held, clockMs: number): Change {
  return { kind: 'removal', key, row, clockMs };
}

/**
 * Writes the message's value, and gives where it ends. TfL's bytes are copied, because to parse them and write
 * them again could change them: a long number would be rounded.
 */
export function writeValue(change: Change, target: Buffer, start: number): number {
  const { row } = change;
  const key = `"predictionKey":${JSON.stringify(change.key)}`;
  if (change.kind === 'upsert') {
    const end = start + row.buffer.copy(target, start, row.start, row.end - 1);
    return end + target.write(`,${key}}`, end);
  }
  // It keeps its old `timestamp`, so it displaces nothing for a reader that keeps the newest.
  const end = writeRepeatedFields(row, target, start);
  return end + target.write(`"operationType":${REMOVAL},${key},"removedAt":"${isoOf(change.clockMs)}"}`, end);
}

/** Writes a brace and the fields that a removal repeats, each with a comma after it. */
function writeRepeatedFields(row: Row, target: Buffer, start: number): number {
  let end = target.writeUInt8(OPEN_BRACE, start);
  let keptFrom = row.start + 1;
  for (const field of findFields(row, NOT_REPEATED)) {
    end += row.buffer.copy(target, end, keptFrom, row.start + field.start);
    keptFrom = row.start + field.end + 1;
  }
  if (keptFrom === row.end) return end;
  return target.writeUInt8(COMMA, end + row.buffer.copy(target, end, keptFrom, row.end - 1));
}

/** A board's removals share one clock, so it is written out once. */
let latest = { clockMs: Number.NaN, iso: '' };

function isoOf(clockMs: number): string {
  if (clockMs !== latest.clockMs) latest = { clockMs, iso: new Date(clockMs).toISOString() };
  return latest.iso;
}
