import type { LogRecord } from '../../log/index.ts';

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

export function filterOf({ key, text }: { key?: string; text?: string }): (record: LogRecord) => boolean {
  const wantedKey = key === undefined ? undefined : Buffer.from(key);
  return (record) => {
    if (wantedKey && !record.key?.equals(wantedKey)) return false;
    return !text || placeOf(text, record.value) >= 0 || placeOf(text, record.key) >= 0;
  };
}

export function rowOf(
  partition: number,
  { offset, timestampMs, key, value }: LogRecord,
  text?: string,
): MessageRow {
  return {
    partition,
    offset,
    timestampMs,
    key: key && excerpt(key),
    value: value && excerpt(value, text),
    sizeBytes: value?.length ?? 0,
  };
}

/** The beginning, or the part that holds the text that was searched for. */
function excerpt(bytes: Buffer, text?: string): string {
  const start = text ? placeOf(text, bytes) - CHARACTERS_BEFORE_MATCH : 0;
  if (start <= 0) return bytes.toString('utf8', 0, PREVIEW_BYTES);
  return `…${bytes.toString().slice(start, start + PREVIEW_BYTES)}`;
}

function placeOf(text: string, bytes: Buffer | null): number {
  return bytes?.toString().toLowerCase().indexOf(text.toLowerCase()) ?? -1;
}
