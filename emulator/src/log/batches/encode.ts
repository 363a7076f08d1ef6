import { AT, type Batch, crcOf, HEADER_BYTES, MAGIC, producerOf } from './header.ts';

export interface NewRecord {
  key: Buffer | null;
  value: Buffer | null;
  headers?: { key: string; value: Buffer | null }[];
}

const NO_HEADERS: NonNullable<NewRecord['headers']> = [];

/** What the limits count: its key, its value and its headers. */
export function payloadBytes({ key, value, headers = NO_HEADERS }: NewRecord): number {
  let sizeBytes = (key?.length ?? 0) + (value?.length ?? 0);
  for (const header of headers) sizeBytes += Buffer.byteLength(header.key) + (header.value?.length ?? 0);
  return sizeBytes;
}

/** An uncompressed batch of one or more records that share a timestamp. */
export function encodeBatch(records: NewRecord[], timestampMs: number): Batch {
  if (records.length === 0) throw new RangeError('A batch needs at least one record');
  const sizeBytes = records.reduce((sum, record, index) => {
    const length = lengthOf(record, index);
    return sum + varintBytes(length) + length;
  }, HEADER_BYTES);
  const bytes = Buffer.allocUnsafe(sizeBytes);
  const maxTimestampMs = Math.floor(timestampMs);
  writeHeader(bytes, records.length, maxTimestampMs);

  let position = HEADER_BYTES;
  const sizes = { payloadBytes: 0, largestKeyBytes: 0 };
  for (const [index, record] of records.entries()) {
    position = writeRecord(bytes, position, record, index);
    sizes.payloadBytes += payloadBytes(record);
    sizes.largestKeyBytes = Math.max(sizes.largestKeyBytes, record.key?.length ?? 0);
  }
  bytes.writeUInt32BE(crcOf(bytes), AT.crc);
  return { bytes, ...sizes, maxTimestampMs, isTransactional: false, ...producerOf(bytes) };
}

function writeHeader(bytes: Buffer, recordCount: number, timestampMs: number): void {
  bytes.fill(0, 0, HEADER_BYTES);
  bytes.writeInt32BE(bytes.length - AT.leaderEpoch, AT.length);
  bytes.writeInt8(MAGIC, AT.magic);
  bytes.writeInt32BE(recordCount - 1, AT.lastOffsetDelta);
  bytes.writeBigInt64BE(BigInt(timestampMs), AT.baseTimestamp);
  bytes.writeBigInt64BE(BigInt(timestampMs), AT.maxTimestamp);
  // The producer's id, epoch and sequence are all -1: not idempotent.
  bytes.fill(0xff, AT.producerId, AT.recordCount);
  bytes.writeInt32BE(recordCount, AT.recordCount);
}

/** The 2 is a zero byte each for the attributes and the timestamp's delta. */
function lengthOf({ key, value, headers = NO_HEADERS }: NewRecord, offsetDelta: number): number {
  let length =
    2 + varintBytes(offsetDelta) + fieldBytes(key) + fieldBytes(value) + varintBytes(headers.length);
  for (const header of headers) length += fieldBytes(Buffer.from(header.key)) + fieldBytes(header.value);
  return length;
}

function writeRecord(bytes: Buffer, start: number, record: NewRecord, offsetDelta: number): number {
  let position = writeVarint(bytes, start, lengthOf(record, offsetDelta));
  position = bytes.writeUInt16BE(0, position);
  position = writeVarint(bytes, position, offsetDelta);
  position = writeField(bytes, position, record.key);
  position = writeField(bytes, position, record.value);
  const { headers = NO_HEADERS } = record;
  position = writeVarint(bytes, position, headers.length);
  for (const { key, value } of headers) {
    position = writeField(bytes, position, Buffer.from(key));
    position = writeField(bytes, position, value);
  }
  return position;
}

function fieldBytes(field: Buffer | null): number {
  return field ? varintBytes(field.length) + field.length : 1;
}

function writeField(bytes: Buffer, start: number, field: Buffer | null): number {
  if (!field) return writeVarint(bytes, start, -1);
  const position = writeVarint(bytes, start, field.length);
  bytes.set(field, position);
  return position + field.length;
}

function zigzag(value: number): number {
  return ((value << 1) ^ (value >> 31)) >>> 0;
}

function varintBytes(value: number): number {
  return Math.ceil((32 - Math.clz32(zigzag(value) | 1)) / 7);
}

function writeVarint(bytes: Buffer, start: number, value: number): number {
  let position = start;
  let rest = zigzag(value);
  for (; rest >= 0x80; rest >>>= 7) bytes[position++] = (rest & 0x7f) | 0x80;
  bytes[position] = rest;
  return position + 1;
}
