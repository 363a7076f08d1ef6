import type { DictionaryColumn } from './column.ts';
import type { ColumnType } from './schema.ts';

const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const OPEN = 0x7b;
const CLOSE = 0x7d;

export interface Field {
  name: string;
  json: ColumnType['json'];
  /** Its name as JSON has it, with the colon. */
  label: Buffer;
  column: DictionaryColumn;
}

/**
 * Copies a value into its columns without parsing it, which halves the archive's cost. That works for the usual
 * value: some of these fields, in this order, with no spaces or escapes. For any other it gives false, and may
 * have set some columns.
 */
export function copyUsualFields(value: Buffer, fields: Field[], row: number): boolean {
  if (value[0] !== OPEN) return false;
  let at = 1;
  for (const { json, label, column } of fields) {
    if (!startsWith(value, at, label)) continue;
    const start = at + label.length;
    const end =
      json === 'string'
        ? stringEnd(value, start)
        : json === 'number'
          ? numberEnd(value, start)
          : value.indexOf(CLOSE, start) + 1;
    const quotes = json === 'string' ? 1 : 0;
    if (end <= start || (json === 'object' && value[start] !== OPEN)) return false;
    if (!column.set(row, value, start + quotes, end - quotes)) return false;
    if (value[end] !== COMMA) return value[end] === CLOSE && end + 1 === value.length;
    at = end + 1;
  }
  return false;
}

function startsWith(value: Buffer, at: number, label: Buffer): boolean {
  for (let index = 0; index < label.length; index++) if (value[at + index] !== label[index]) return false;
  return true;
}

/** Just past the closing quote, or 0 if this is not a string without escapes. */
function stringEnd(value: Buffer, start: number): number {
  if (value[start] !== QUOTE) return 0;
  for (let at = start + 1; at < value.length; at++) {
    const byte = value[at] as number;
    if (byte === QUOTE) return at + 1;
    if (byte === BACKSLASH || byte < SPACE) break;
  }
  return 0;
}

function numberEnd(value: Buffer, start: number): number {
  let at = start;
  while (at < value.length && value[at] !== COMMA && value[at] !== CLOSE) at++;
  return at;
}
