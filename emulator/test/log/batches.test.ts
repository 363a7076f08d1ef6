import fc from 'fast-check';
import Decoder from 'kafkajs/src/protocol/decoder.js';
import Record from 'kafkajs/src/protocol/recordBatch/record/v0/index.js';
import decodeWithKafkaJs from 'kafkajs/src/protocol/recordBatch/v0/decoder.js';
import { RecordBatch } from 'kafkajs/src/protocol/recordBatch/v0/index.js';
import { expect, test } from 'vitest';
import { AT, HEADER_BYTES } from '../../src/log/batches/header.ts';
import { checkBatches, decodeBatch, encodeBatch } from '../../src/log/index.ts';
import { batchOf } from './support/logs.ts';
import { resealed, verdictOn } from './support/wire-batch.ts';

const SEEDED = { seed: 1, numRuns: 200 };
const NOON_MS = Date.UTC(2026, 0, 1, 12);
// Lengths on both sides of each varint boundary.
const field = fc.option(
  fc
    .tuple(fc.constantFrom(0, 1, 63, 64, 200, 8191, 8192), fc.nat(255))
    .map(([size, fill]) => Buffer.alloc(size, fill)),
);

/** Buffers as text, which `toEqual` compares far faster. */
const plain = (value) =>
  JSON.stringify(value, function (key, it) {
    return Buffer.isBuffer(this[key]) ? this[key].toString('base64') : it;
  });

async function encodeWithKafkaJs(records, header = {}) {
  const batch = await RecordBatch({
    firstTimestamp: NOON_MS,
    maxTimestamp: -1,
    lastOffsetDelta: records.length - 1,
    records: records.map((record, offsetDelta) => Record({ offsetDelta, ...record })),
    ...header,
  });
  return batch.buffer;
}

test('KafkaJS reads the batches that we write, and they measure as they say', async () => {
  const property = fc.asyncProperty(
    fc.array(fc.record({ key: field, value: field }), { minLength: 1 }),
    async (records) => {
      const batch = encodeBatch(records, NOON_MS);
      const read = await decodeWithKafkaJs(new Decoder(batch.bytes));
      expect(
        plain(read.records.map(({ key, value, offset, timestamp }) => [key, value, offset, timestamp])),
      ).toBe(plain(records.map(({ key, value }, index) => [key, value, String(index), String(NOON_MS)])));
      expect(plain(checkBatches(batch.bytes))).toBe(plain([{ ...checkBatches(batch.bytes)[0], ...batch }]));
    },
  );
  await fc.assert(property, SEEDED);
});

test("we read KafkaJS's batches, and take the newest timestamp from the records", async () => {
  const record = fc.record({
    key: field,
    value: field,
    timestampDelta: fc.integer({ min: -NOON_MS, max: NOON_MS }),
    headers: fc.dictionary(fc.constantFrom('', 'trace', 'größe'), field.filter(Boolean), { maxKeys: 3 }),
  });
  const property = fc.asyncProperty(fc.array(record, { minLength: 1 }), async (records) => {
    const bytes = await encodeWithKafkaJs(records);
    const expected = records.map(({ key, value, timestampDelta, headers }, offset) => ({
      timestampMs: NOON_MS + timestampDelta,
      offset,
      key,
      value,
      headers: Object.entries(headers).map(([key, value]) => ({ key, value })),
    }));
    expect(plain(decodeBatch(bytes))).toBe(plain(expected));
    const sizes = records.map(({ key, value, headers }) =>
      [key, value, ...Object.entries(headers).flat()].reduce(
        (sum, part) => sum + Buffer.byteLength(part ?? ''),
        0,
      ),
    );
    expect(checkBatches(bytes)[0]).toMatchObject({
      recordCount: records.length,
      payloadBytes: sizes.reduce((sum, size) => sum + size),
      largestKeyBytes: Math.max(...records.map(({ key }) => key?.length ?? 0)),
      maxTimestampMs: Math.max(...expected.map(({ timestampMs }) => timestampMs)),
    });
  });
  await fc.assert(property, SEEDED);
});

test("a record set is split into its batches, each with its producer's numbers", async () => {
  const header = { producerId: 2 ** 40, producerEpoch: 3, firstSequence: 17, transactional: true };
  const both = Buffer.concat([await encodeWithKafkaJs([{ value: 'a' }], header), batchOf(['b', 'c']).bytes]);
  expect(checkBatches(both)).toMatchObject([
    { producerId: 2 ** 40, producerEpoch: 3, baseSequence: 17, recordCount: 1, isTransactional: true },
    { producerId: -1, producerEpoch: -1, baseSequence: -1, recordCount: 2, isTransactional: false },
  ]);
});

const good = batchOf(['one', 'two', 'three']).bytes;
const claiming = (count: number) =>
  resealed(good, (copy) => {
    copy.writeInt32BE(count, AT.recordCount);
    copy.writeInt32BE(count - 1, AT.lastOffsetDelta);
  });
const withByte = (position: number, byte: number) =>
  resealed(good, (copy) => copy.writeUInt8(byte, position));

test.each([
  ['no bytes', Buffer.alloc(0), 'corrupt'],
  ['a batch cut short', good.subarray(0, -1), 'corrupt'],
  ['stray bytes after a batch', Buffer.concat([good, Buffer.alloc(3)]), 'corrupt'],
  ['a negative length', Buffer.from(good).fill(0xff, AT.length, AT.leaderEpoch), 'corrupt'],
  ['a bad CRC', Buffer.from(good).fill('!', good.length - 2, good.length - 1), 'corrupt'],
  ['an old message format', withByte(AT.magic, 1), 'unsupported-format'],
  ['an unknown codec', withByte(AT.attributes + 1, 5), 'unsupported-compression'],
  ['a control batch', withByte(AT.attributes + 1, 0x20), 'invalid'],
  ["a broker's timestamp type", withByte(AT.attributes + 1, 0x08), 'invalid'],
  ['a count above the truth', claiming(4), 'invalid'],
  ['a count below the truth', claiming(2), 'invalid'],
  ['a count of none', claiming(0), 'invalid'],
  ['a count of billions', claiming(2 ** 31 - 1), 'too-large'],
  ['more offsets than records', withByte(AT.lastOffsetDelta + 3, 9), 'invalid'],
  ['a record of the wrong length', withByte(HEADER_BYTES, 2), 'invalid'],
  ['a record out of order', withByte(HEADER_BYTES + 3, 2), 'invalid'],
  ['a value longer than its batch', withByte(HEADER_BYTES + 5, 126), 'invalid'],
  ['an endless varint', resealed(good, (copy) => copy.fill(0xff, HEADER_BYTES)), 'invalid'],
  ['1001 batches', Buffer.concat(Array(1001).fill(good)), 'too-large'],
])('%s is refused', (_, bytes, reason) => {
  expect(verdictOn(bytes)).toBe(reason);
});
