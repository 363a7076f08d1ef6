import { MAX_INFLATED_BYTES, recordsOf } from './compression.ts';
import { AT, readInt64 } from './header.ts';
import { RecordCursor } from './record-cursor.ts';

export interface LogRecord {
  offset: number;
  timestampMs: number;
  key: Buffer | null;
  value: Buffer | null;
  headers: { key: string; value: Buffer | null }[];
}

/** What a batch's records count their offsets and timestamps from. */
type Base = Pick<LogRecord, 'offset' | 'timestampMs'>;

/** The records of a batch that has been checked. Keys and values are views, not copies. */
export function decodeBatch(bytes: Buffer): LogRecord[] {
  const cursor = new RecordCursor(recordsOf(bytes, MAX_INFLATED_BYTES));
  const base = baseOf(bytes);
  const records: LogRecord[] = [];
  while (!cursor.isAtEnd) records.push(nextRecord(cursor, base));
  return records;
}

/** One record, if the batch has it. It is a copy, so that keeping it does not keep the batch in memory. */
export function copyRecord(bytes: Buffer, offset: number): LogRecord | undefined {
  const records = recordsOf(bytes, MAX_INFLATED_BYTES);
  const cursor = new RecordCursor(records);
  const base = baseOf(bytes);
  for (let at = base.offset; at <= offset && !cursor.isAtEnd; at++) {
    const start = cursor.position;
    // A record begins with its length, as a field does.
    cursor.skipField();
    if (at < offset) continue;
    return nextRecord(new RecordCursor(Buffer.from(records.subarray(start, cursor.position))), base);
  }
  return undefined;
}

function baseOf(bytes: Buffer): Base {
  return { offset: readInt64(bytes, AT.baseOffset), timestampMs: readInt64(bytes, AT.baseTimestamp) };
}

function nextRecord(cursor: RecordCursor, base: Base): LogRecord {
  cursor.varint(); // The record's length.
  cursor.skipAttributes();
  const record: LogRecord = {
    timestampMs: base.timestampMs + cursor.varint(),
    offset: base.offset + cursor.varint(),
    key: cursor.field(),
    value: cursor.field(),
    headers: [],
  };
  for (let left = cursor.varint(); left > 0; left--) {
    record.headers.push({ key: String(cursor.field()), value: cursor.field() });
  }
  return record;
}
