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

/** The records of a batch that has been checked. Keys and values are views, not copies. */
export function decodeBatch(bytes: Buffer): LogRecord[] {
  const baseOffset = readInt64(bytes, AT.baseOffset);
  const baseTimestampMs = readInt64(bytes, AT.baseTimestamp);
  const cursor = new RecordCursor(recordsOf(bytes, MAX_INFLATED_BYTES));
  const records: LogRecord[] = [];
  while (!cursor.isAtEnd) {
    cursor.varint(); // The record's length.
    cursor.skipAttributes();
    const record: LogRecord = {
      timestampMs: baseTimestampMs + cursor.varint(),
      offset: baseOffset + cursor.varint(),
      key: cursor.field(),
      value: cursor.field(),
      headers: [],
    };
    for (let left = cursor.varint(); left > 0; left--) {
      record.headers.push({ key: String(cursor.field()), value: cursor.field() });
    }
    records.push(record);
  }
  return records;
}
