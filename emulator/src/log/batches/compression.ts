import { BadBatchError, messageOf } from '../errors.ts';
import { inflateGzip } from './codecs/gzip.ts';
import { inflateLz4 } from './codecs/lz4.ts';
import { inflateSnappy } from './codecs/snappy.ts';
import { inflateZstd } from './codecs/zstd.ts';
import { AT, ATTRIBUTE, HEADER_BYTES } from './header.ts';

/** What one partition's batches in one request may inflate to. Clients send about 1 MB by default. */
export const MAX_INFLATED_BYTES = 64 * 1024 * 1024;

interface Codec {
  name: string;
  /** Returns nothing if the result would pass `maxBytes`, which it finds out without making it all. */
  inflate(bytes: Buffer, maxBytes: number): Buffer | undefined;
}

/** By their numbers in a batch's attributes. */
const CODECS: Record<number, Codec> = {
  1: { name: 'gzip', inflate: inflateGzip },
  2: { name: 'snappy', inflate: inflateSnappy },
  3: { name: 'lz4', inflate: inflateLz4 },
  4: { name: 'zstd', inflate: inflateZstd },
};

/** The bytes of a batch's records, uncompressed. */
export function recordsOf(batch: Buffer, maxInflatedBytes: number): Buffer {
  const id = batch.readInt16BE(AT.attributes) & ATTRIBUTE.codec;
  const stored = batch.subarray(HEADER_BYTES);
  if (id === 0) return stored;
  const codec = CODECS[id];
  if (!codec) throw new BadBatchError('unsupported-compression', `Compression type ${id} is unknown`);

  let records: Buffer | undefined;
  try {
    if (maxInflatedBytes > 0) records = codec.inflate(stored, maxInflatedBytes);
  } catch (error) {
    if (error instanceof BadBatchError) throw error;
    throw new BadBatchError('corrupt', `A batch is not valid ${codec.name}: ${messageOf(error)}`);
  }
  if (records) return records;
  throw new BadBatchError('too-large', `A ${codec.name} batch inflates past ${MAX_INFLATED_BYTES} bytes`);
}
