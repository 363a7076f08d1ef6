import { gzipSync } from 'node:zlib';
import { compressFrameSync } from 'lz4-napi';
import { compressSync } from 'snappy';
import { describe, expect, test } from 'vitest';
import { HEADER_BYTES } from '../../src/log/batches/header.ts';
import { checkBatches, decodeBatch, encodeBatch, MAX_INFLATED_BYTES } from '../../src/log/index.ts';
import { batchOf } from './support/logs.ts';
import { seeded } from './support/random.ts';
import { CODEC, compressed, resealed, verdictOn } from './support/wire-batch.ts';

function piecesOf(bytes: Buffer, sizeBytes: number) {
  const count = Math.ceil(bytes.length / sizeBytes);
  return Array.from({ length: count }, (_, index) =>
    bytes.subarray(index * sizeBytes, (index + 1) * sizeBytes),
  );
}

function xerial(records: Buffer) {
  const blocks = piecesOf(records, 32 * 1024).flatMap((piece) => {
    const block = compressSync(piece);
    const length = Buffer.alloc(4);
    length.writeUInt32BE(block.length);
    return [length, block];
  });
  return Buffer.concat([Buffer.from('82534e41505059000000000100000001', 'hex'), ...blocks]);
}

/** Raw and run-length blocks only. compression.peer.ts has frames from the real compressor. */
function zstd(records: Buffer, { windowLog = 17, blockBytes = 128 * 1024 } = {}) {
  const pieces = piecesOf(records, blockBytes);
  const blocks = pieces.flatMap((piece, index) => {
    const isRun = piece.equals(Buffer.alloc(piece.length, piece[0]));
    const header = Buffer.alloc(3);
    header.writeUIntLE((piece.length << 3) | (isRun ? 2 : 0) | (index === pieces.length - 1 ? 1 : 0), 0, 3);
    return [header, isRun ? piece.subarray(0, 1) : piece];
  });
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) << 3]), ...blocks]);
}

const zeros = (sizeBytes: number) => encodeBatch([{ key: null, value: Buffer.alloc(sizeBytes) }], 0).bytes;
const values = Array.from({ length: 3000 }, (_, index) =>
  `bus ${index % 97} is due at stop ${index} `.repeat(3),
);
const bomb = zeros(MAX_INFLATED_BYTES);

describe.each([
  ['gzip', CODEC.gzip, (records) => gzipSync(records, { level: 1 })],
  ['bare snappy', CODEC.snappy, (records) => compressSync(records)],
  ['xerial snappy', CODEC.snappy, xerial],
  ['lz4', CODEC.lz4, (records) => compressFrameSync(records, { blockChecksums: true })],
  ['zstd', CODEC.zstd, (records) => zstd(records)],
])('%s', (_, codec, compress) => {
  test('is measured and read as its records', () => {
    const { bytes, payloadBytes } = batchOf(values);
    const [batch] = checkBatches(compressed(bytes, codec, compress));
    expect(batch.payloadBytes).toBe(payloadBytes);
    expect(decodeBatch(batch.bytes).map(({ value }) => String(value))).toEqual(values);
  });

  test('is refused past the inflate limit', () => {
    expect(verdictOn(compressed(bomb, codec, compress))).toBe('too-large');
  });

  test('is refused when it is cut short, or is not compressed at all', () => {
    const { bytes } = batchOf(values);
    expect(verdictOn(compressed(bytes, codec, (records) => compress(records).subarray(0, -9)))).toBe(
      'corrupt',
    );
    expect(verdictOn(compressed(bytes, codec, (records) => records))).toBe('corrupt');
  });

  test('with random bytes changed is refused, or else can be read', () => {
    const random = seeded(codec);
    const batch = compressed(batchOf(values.slice(0, 5)).bytes, codec, compress);
    const verdicts = new Set();
    for (let round = 0; round < 400; round++) {
      const mutant = resealed(batch, (copy) => {
        copy[HEADER_BYTES + random.below(random.pick([24, copy.length - HEADER_BYTES]))] = random.below(256);
      });
      const verdict = verdictOn(mutant);
      if (verdict === 'accepted') expect(decodeBatch(mutant)).toHaveLength(5);
      verdicts.add(verdict);
    }
    expect(verdicts).toContain('corrupt');
  });
});

test('the inflate limit is for all the batches of a record set together', () => {
  const batch = compressed(zeros(MAX_INFLATED_BYTES / 2), CODEC.zstd, zstd);
  expect(verdictOn(batch)).toBe('accepted');
  expect(verdictOn(Buffer.concat([batch, batch]))).toBe('too-large');
});

test('a zstd frame that asks for a huge window, or moves it without end, is refused unread', () => {
  const { bytes } = batchOf(values);
  const verdictWith = (options) =>
    verdictOn(compressed(bytes, CODEC.zstd, (records) => zstd(records, options)));
  expect(verdictWith({ windowLog: 23 })).toBe('accepted');
  expect(verdictWith({ windowLog: 30 })).toBe('too-large');
  expect(verdictWith({ windowLog: 23, blockBytes: 100 })).toBe('too-large');
});
