import { AT, type Batch, crcOf, HEADER_BYTES, MAGIC, producerOf } from './header.ts';

interface NewRecord {
  key: Buffer | null;
  value: Buffer | null;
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
  let payloadBytes = 0;
  let largestRecordBytes = 0;
  let largestKeyBytes = 0;
  for (const [index, record] of records.entries()) {
    position = writeRecord(bytes, position, record, index);
    const keyBytes = record.key?.length ?? 0;
    const recordBytes = keyBytes + (record.value?.length ?? 0);
    payloadBytes += recordBytes;
    largestRecordBytes = Math.max(largestRecordBytes, recordBytes);
    largestKeyBytes = Math.max(largestKeyBytes, keyBytes);
  }
  bytes.writeUInt32BE(crcOf(bytes), AT.crc);
  const sizes = { payloadBytes, largestRecordBytes, largestKeyBytes };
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

/** The 3 is a zero byte each for the attributes, the timestamp's delta and the count of headers. */
function lengthOf({ key, value }: NewRecord, offsetDelta: number): number {
  return 3 + varintBytes(offsetDelta) + fieldBytes(key) + fieldBytes(value);
}

function writeRecord(bytes: Buffer, start: number, record: NewRecord, offsetDelta: number): number {
  let position = writeVarint(bytes, start, lengthOf(record, offsetDelta));
  position = bytes.writeUInt16BE(0, position);
  position = writeVarint(bytes, position, offsetDelta);
  position = writeField(bytes, position, record.key);
  position = writeField(bytes, position, record.value);
  return bytes.writeUInt8(0, position);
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
