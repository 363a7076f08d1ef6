import type { LogRecord } from '../../log/index.ts';
import { keysMeantBy, keyText } from './key-text.ts';

const PREVIEW_BYTES = 400;
const CHARACTERS_BEFORE_MATCH = 24;

/** The key and the value are excerpts, as text. */
export interface MessageRow {
  partition: number;
  offset: number;
  timestampMs: number;
  key: string | null;
  value: string | null;
  sizeBytes: number;
}

/** Gives the row of a record that passes the filter, and nothing for any other. */
export function rowsMatching(filter: { key?: string; text?: string }) {
  const keys = filter.key === undefined ? undefined : keysMeantBy(filter.key);
  const pattern = filter.text?.trim() ? patternOf(filter.text) : undefined;
  return (partition: number, { offset, timestampMs, key, value }: LogRecord): MessageRow | undefined => {
    if (keys && !keys.some((wanted) => key?.equals(wanted))) return undefined;
    const place = pattern ? (value?.toString().search(pattern) ?? -1) : 0;
    if (pattern && place < 0 && !(key && pattern.test(key.toString()))) return undefined;
    return {
      partition,
      offset,
      timestampMs,
      key: key && keyText(key).slice(0, PREVIEW_BYTES),
      value: value && excerpt(value, place - CHARACTERS_BEFORE_MATCH),
      sizeBytes: value?.length ?? 0,
    };
  };
}

/** Space beside JSON's punctuation does not count, since the console lays JSON out and users copy from that. */
function patternOf(text: string): RegExp {
  const pieces = text.split(/([{}[\],:])/).map((piece) => piece.trim());
  const escaped = pieces.filter(Boolean).map((piece) => piece.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  return new RegExp(escaped.join('\\s*').replace(/\s+/g, '\\s+'), 'i');
}

function excerpt(bytes: Buffer, start: number): string {
  if (start <= 0) return bytes.toString('utf8', 0, PREVIEW_BYTES);
  return `…${bytes.toString().slice(start, start + PREVIEW_BYTES)}`;
}
