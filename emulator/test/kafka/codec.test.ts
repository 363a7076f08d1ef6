import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Fetch } from '../../src/kafka/apis/fetch.ts';
import { APIS } from '../../src/kafka/apis/index.ts';
import { Produce } from '../../src/kafka/apis/produce.ts';
import { FrameSplitter, frame } from '../../src/kafka/wire/frames.ts';
import { MalformedRequestError, Reader } from '../../src/kafka/wire/reader.ts';
import { array, int32, int64 } from '../../src/kafka/wire/types.ts';
import { Writer } from '../../src/kafka/wire/writer.ts';
import { valuesOf, writable } from './support/arbitraries.ts';

const SEED = 4;
const CLASSIC = { version: 0, flexible: false };

function encode(codec, value) {
  const writer = new Writer();
  codec.write(writer, value);
  return writer.finish();
}

// Buffers compare slowly byte by byte.
const comparable = (value) =>
  JSON.stringify(value, function (key, member) {
    return Buffer.isBuffer(this[key]) ? this[key].toString('base64') : member;
  });

test.for(APIS.map(({ message }) => message))('$name round-trips in every served version', (message) => {
  for (let version = message.firstVersion; version <= message.lastVersion; version++) {
    for (const side of ['request', 'response']) {
      const codec = message.codecs(version)[side];
      const roundTrips = fc.property(valuesOf(message[side], version), (value) => {
        const reader = new Reader(Buffer.concat(encode(codec, writable(message[side], value))));
        expect(comparable(codec.read(reader))).toBe(comparable(value));
        expect(reader.advance(0)).toBe(reader.bytes.length);
      });
      fc.assert(roundTrips, { seed: SEED, numRuns: 20 });
    }
  }
});

test('frames come out whole however the stream is cut', () => {
  const splits = fc.property(
    fc.array(fc.uint8Array({ maxLength: 40 }), { maxLength: 6 }),
    fc.infiniteStream(fc.integer({ min: 1, max: 60 })),
    (bodies, cuts) => {
      let stream = Buffer.concat(
        bodies.flatMap((body) => frame((writer) => writer.bytes(Buffer.from(body)))),
      );
      const splitter = new FrameSplitter();
      const frames = [];
      while (stream.length > 0) {
        const cut = cuts.next().value;
        splitter.push(stream.subarray(0, cut));
        stream = stream.subarray(cut);
        for (let next = splitter.next(40); next; next = splitter.next(40)) frames.push(new Uint8Array(next));
      }
      expect(frames).toEqual(bodies);
    },
  );
  fc.assert(splits, { seed: SEED, numRuns: 200 });
});

test('record batches are not copied, on the way in or out', () => {
  const batch = Buffer.alloc(100_000, 1);
  const topics = [{ name: 'a', partitions: [{ index: 0, records: [batch] }] }];
  expect(encode(Fetch.codecs(12).response, { topics }).includes(batch)).toBe(true);

  const { request } = Produce.codecs(9);
  const sent = Buffer.concat(encode(request, { acks: 1, topics }));
  expect(request.read(new Reader(sent)).topics[0].partitions[0].records.buffer === sent.buffer).toBe(true);
});

test('a list that claims more entries than the limit is refused before any is read', () => {
  const claim = Buffer.alloc(4 + 4 * 100_001);
  claim.writeInt32BE(100_001);
  expect(() => array(int32).compile(CLASSIC).read(new Reader(claim))).toThrow(MalformedRequestError);
});

test("Java's largest long stays positive when it is read and written back", () => {
  const codec = int64.compile(CLASSIC);
  const value = codec.read(new Reader(Buffer.from('7fffffffffffffff', 'hex')));
  expect(Buffer.concat(encode(codec, value)).toString('hex')).toBe('7ffffffffffffc00');
});
