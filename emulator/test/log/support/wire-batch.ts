import { crc32c } from '@node-rs/crc32';
import { AT, HEADER_BYTES } from '../../../src/log/batches/header.ts';
import { BadBatchError, checkBatches } from '../../../src/log/index.ts';

export const CODEC = { gzip: 1, snappy: 2, lz4: 3, zstd: 4 };

/** A copy of a batch after an edit, with its length and CRC made right again. */
export function resealed(batch: Buffer, edit: (copy: Buffer) => unknown = () => {}) {
  const copy = Buffer.from(batch);
  edit(copy);
  copy.writeInt32BE(copy.length - AT.leaderEpoch, AT.length);
  copy.writeUInt32BE(crc32c(copy.subarray(AT.attributes)), AT.crc);
  return copy;
}

export function compressed(batch: Buffer, codec: number, compress: (records: Buffer) => Uint8Array) {
  const joined = Buffer.concat([batch.subarray(0, HEADER_BYTES), compress(batch.subarray(HEADER_BYTES))]);
  return resealed(joined, (copy) => copy.writeInt16BE(codec, AT.attributes));
}

/** Why the bytes are refused, or `accepted`. Any error but a BadBatchError fails the test. */
export function verdictOn(bytes: Buffer) {
  try {
    checkBatches(bytes);
    return 'accepted';
  } catch (error) {
    if (error instanceof BadBatchError) return error.reason;
    throw error;
  }
}
