// Only speed depends on this file. Most rows are the ones that we hold, with new clock fields, and their
// bytes show that for far less than it costs to parse and fingerprint them again.

import { COMMA, isSameJson, LETTER_D, LETTER_I, QUOTE, type Span } from '../tfl/json-bytes.ts';
import { findFields } from './fields.ts';
import { NOT_PLAIN, pastPlainValue } from './plain-value.ts';

const CLOCK_FIELDS = ['timestamp', 'timeToStation', 'timing'];

/**
 * For each clock field of a row: where its value starts, where it ends, and 1 if it is the `timestamp`.
 * The numbers are a string's character codes, since a list would take four times the memory.
 */
export type ClockFields = string;

export function findClockFields(row: Span): ClockFields | undefined {
  if (row.end - row.start > 0xffff) return undefined;
  const codes: number[] = [];
  for (const { name, valueStart, end } of findFields(row, CLOCK_FIELDS))
    codes.push(valueStart, end, Number(name === 'timestamp'));
  return String.fromCharCode(...codes);
}

/** If a row differs from a known one in its clock fields alone, gives its `timestamp`: JSON, or no bytes. */
export function timestampIfSame(row: Span, known: Span, clockFields: ClockFields): Span | undefined {
  const { buffer, view } = row;
  const timestamp = { buffer, view, start: 0, end: 0 };
  let at = row.start;
  let knownAt = known.start;
  for (let code = 0; ; code += 3) {
    const isLast = code === clockFields.length;
    const steadyBytes = (isLast ? known.end : known.start + clockFields.charCodeAt(code)) - knownAt;
    if (at + steadyBytes > row.end || !isSameJson(view, at, known.view, knownAt, steadyBytes))
      return undefined;
    if (isLast) return at + steadyBytes === row.end ? timestamp : undefined;

    const valueStart = at + steadyBytes;
    at = pastPlainValue(buffer, valueStart);
    if (at === NOT_PLAIN) return undefined;
    knownAt = known.start + clockFields.charCodeAt(code + 1);
    if (clockFields.charCodeAt(code + 2) === 0) continue;
    timestamp.start = valueStart;
    timestamp.end = at;
  }
}

/** A hash of the `id` field's bytes, as a guess at which prediction a row is. A wrong guess only costs a parse. */
export function idHash({ buffer, start, end }: Span): number {
  let at = start;
  while (at < end && !(buffer[at] === QUOTE && buffer[at + 1] === LETTER_I && buffer[at + 2] === LETTER_D))
    at++;
  let hash = 0;
  // Thirty bits make a small integer, which a Map finds without following a pointer.
  for (; at < end && buffer[at] !== COMMA; at++)
    hash = (Math.imul(hash, 31) + (buffer[at] as number)) & 0x3fffffff;
  return hash;
}
