import { BadBatchError } from '../errors.ts';
import { MAX_INFLATED_BYTES, recordsOf } from './compression.ts';
import {
  AT,
  ATTRIBUTE,
  type Batch,
  HEADER_BYTES,
  isIntact,
  MAGIC,
  producerOf,
  readInt64,
  sizeOfBatch,
} from './header.ts';
import { RecordCursor } from './record-cursor.ts';

/** Each becomes an object when the batch is decoded, however few bytes it takes here. */
const MAX_RECORDS = 1_000_000;
const MAX_HEADERS = 1_000_000;
/** Clients send one. */
const MAX_BATCHES = 1000;

/** Splits one partition's records in a Produce request into batches that any reader can decode. */
export function checkBatches(bytes: Buffer): Batch[] {
  const batches: Batch[] = [];
  let rest = bytes;
  let roomBytes = MAX_INFLATED_BYTES;
  do {
    if (batches.length === MAX_BATCHES) throw tooLarge(`One partition was sent over ${MAX_BATCHES} batches`);
    const batch = firstBatchOf(rest);
    checkHeader(batch);
    const records = recordsOf(batch, roomBytes);
    batches.push(measure(batch, records));
    roomBytes -= records.length;
    rest = rest.subarray(batch.length);
  } while (rest.length > 0);
  return batches;
}

function firstBatchOf(bytes: Buffer): Buffer {
  const magic = bytes[AT.magic];
  if (magic !== undefined && magic !== MAGIC) {
    throw new BadBatchError('unsupported-format', `Message format ${magic} is not stored, only ${MAGIC}`);
  }
  if (bytes.length < HEADER_BYTES) {
    throw new BadBatchError('corrupt', `${bytes.length} bytes are too few for a record batch`);
  }
  const sizeBytes = sizeOfBatch(bytes);
  if (sizeBytes < HEADER_BYTES || sizeBytes > bytes.length) {
    throw new BadBatchError('corrupt', `A batch claims ${sizeBytes} bytes, and ${bytes.length} were sent`);
  }
  return bytes.subarray(0, sizeBytes);
}

function checkHeader(batch: Buffer): void {
  if (!isIntact(batch)) throw new BadBatchError('corrupt', 'A batch does not match its CRC');
  const attributes = batch.readInt16BE(AT.attributes);
  if (attributes & ATTRIBUTE.control) throw invalid('Only a broker may write a control batch');
  if (attributes & ATTRIBUTE.logAppendTime) throw invalid('Only a broker may set LogAppendTime');
  const count = batch.readInt32BE(AT.recordCount);
  const offsets = batch.readInt32BE(AT.lastOffsetDelta) + 1;
  if (count < 1 || count !== offsets) throw invalid(`A batch claims ${count} records at ${offsets} offsets`);
  if (count > MAX_RECORDS) throw tooLarge(`A batch has over ${MAX_RECORDS} records`);
}

function measure(bytes: Buffer, records: Buffer): Batch {
  const producer = producerOf(bytes);
  const cursor = new RecordCursor(records);
  let payloadBytes = 0;
  let largestKeyBytes = 0;
  let maxTimestampDelta = -Infinity;
  let headerCount = 0;
  for (let index = 0; index < producer.recordCount; index++) {
    if (cursor.isAtEnd) throw invalid(`A batch claims ${producer.recordCount} records, and holds ${index}`);
    const end = cursor.varint() + cursor.position;
    cursor.skipAttributes();
    maxTimestampDelta = Math.max(maxTimestampDelta, cursor.varint());
    if (cursor.varint() !== index) throw invalid(`Record ${index} of a batch has the wrong offset`);
    const keyBytes = Math.max(0, cursor.skipField());
    const valueBytes = Math.max(0, cursor.skipField());
    const headers = skipHeaders(cursor);
    headerCount += headers.count;
    if (cursor.position !== end) throw invalid(`Record ${index} of a batch has the wrong length`);
    payloadBytes += keyBytes + valueBytes + headers.sizeBytes;
    largestKeyBytes = Math.max(largestKeyBytes, keyBytes);
  }
  if (!cursor.isAtEnd) throw invalid(`A batch claims ${producer.recordCount} records, and holds more`);
  if (headerCount > MAX_HEADERS) throw tooLarge(`A batch has over ${MAX_HEADERS} headers`);
  return {
    bytes,
    payloadBytes,
    largestKeyBytes,
    maxTimestampMs: readInt64(bytes, AT.baseTimestamp) + maxTimestampDelta,
    isTransactional: (bytes.readInt16BE(AT.attributes) & ATTRIBUTE.transactional) !== 0,
    ...producer,
  };
}

function skipHeaders(cursor: RecordCursor): { count: number; sizeBytes: number } {
  const count = cursor.varint();
  if (count < 0) throw invalid(`A record claims ${count} headers`);
  let sizeBytes = 0;
  for (let index = 0; index < count; index++) {
    const nameBytes = cursor.skipField();
    if (nameBytes === -1) throw invalid('A record has a header with a null name');
    sizeBytes += nameBytes + Math.max(0, cursor.skipField());
  }
  return { count, sizeBytes };
}

function invalid(message: string): BadBatchError {
  return new BadBatchError('invalid', message);
}

function tooLarge(message: string): BadBatchError {
  return new BadBatchError('too-large', message);
}
