import { CompressionTypes } from 'kafkajs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ApiVersions } from '../../src/kafka/apis/api-versions.ts';
import { Fetch } from '../../src/kafka/apis/fetch.ts';
import { Produce } from '../../src/kafka/apis/produce.ts';
import { decodeBatch, Log } from '../../src/log/index.ts';
import { eventually, startBroker, storedValues, TOPIC } from './support/broker.ts';
import { collect, confluent, FROM_START, kafkajs, send } from './support/clients.ts';
import {
  batchOf,
  connectRaw,
  fetchRequest,
  produceRequest,
  requestBytes,
  startRaw,
} from './support/raw-client.ts';

const recordsIn = (reply) => reply.topics[0].partitions[0].records;

test('headers, null and empty keys and values, and timestamps come back as they were sent', async () => {
  const { env } = await startBroker();
  const messages = [
    { key: null, value: Buffer.from('v'), headers: { trace: Buffer.from('é') }, timestamp: '1000' },
    { key: Buffer.from('k'), value: null, headers: {}, timestamp: '3000' },
    { key: Buffer.alloc(0), value: Buffer.alloc(0), headers: {}, timestamp: '2000' },
  ];
  await (await kafkajs(env).producer()).send({ topic: TOPIC, messages, compression: CompressionTypes.GZIP });
  const received = await collect(await kafkajs(env).consumer(), FROM_START);
  await eventually(() => received).toMatchObject(messages);
});

test('a look-up by time finds the first message at or after it, inside a batch too', async () => {
  const { env } = await startBroker();
  const messages = ['1000', '2000', '3000'].map((timestamp) => ({ value: 'v', timestamp }));
  await (await kafkajs(env).producer()).send({ topic: TOPIC, messages });
  const admin = await kafkajs(env).admin();
  const offsetAt = async (timeMs) => (await admin.fetchTopicOffsetsByTimestamp(TOPIC, timeMs))[0].offset;
  expect([await offsetAt(1), await offsetAt(2000), await offsetAt(2001)]).toEqual(['0', '1', '2']);
});

test.for([
  ['gzip', 1],
  ['snappy', 2],
  ['lz4', 3],
])("librdkafka's %s batches are stored as they came, and REST reads them", async ([codec, attribute]) => {
  const { env, raw } = await startRaw();
  const value = 'bus '.repeat(500);
  await send(await confluent(env).producer({ 'compression.codec': codec }), value);
  expect(recordsIn(await raw.ask(Fetch, fetchRequest(0))).readInt16BE(21)).toBe(attribute);
  expect(await storedValues(env)).toEqual([value]);
});

test('a waiting fetch wakes on a write, and the reply behind it keeps its place', async () => {
  const { emulator, raw } = await startRaw();
  raw.socket.write(requestBytes(Fetch, fetchRequest(0, { maxWaitMs: 300_000 }), { correlationId: 1 }));
  raw.socket.write(requestBytes(ApiVersions, {}, { correlationId: 2 }));
  await (await connectRaw(emulator.kafkaPort)).produce(batchOf('news'));
  const reply = await raw.reply(Fetch);
  expect([reply.correlationId, String(decodeBatch(recordsIn(reply))[0].value)]).toEqual([1, 'news']);
  expect((await raw.reply(ApiVersions)).correlationId).toBe(2);
});

test('a fetch gathers writes until it has its minimum of bytes', async () => {
  const { emulator, raw } = await startRaw();
  const batch = batchOf('one');
  const fetched = raw.ask(Fetch, fetchRequest(0, { maxWaitMs: 300_000, minBytes: 3 * batch.length }));
  const writer = await connectRaw(emulator.kafkaPort);
  for (let count = 0; count < 3; count++) await writer.produce(batch);
  expect(recordsIn(await fetched).length).toBe(3 * batch.length);
});

test('a fetch returns the whole batch that holds the offset, however small its limit', async () => {
  const { raw } = await startRaw();
  await raw.produce(batchOf('a', 'b'));
  await raw.produce(batchOf('c'));
  expect(recordsIn(await raw.ask(Fetch, fetchRequest(1, { maxBytes: 1 }))).length).toBe(
    batchOf('a', 'b').length,
  );
  expect(recordsIn(await raw.ask(Fetch, fetchRequest(3))).length).toBe(0);
  expect((await raw.ask(Fetch, fetchRequest(4))).topics[0].partitions[0].errorCode).toBe(1);
});

test('pipelined writes are stored and answered in the order they were sent', async () => {
  const { env, emulator, raw } = await startRaw();
  await emulator.faults.add({ kind: 'latency', operation: 'put', delayMs: 20, count: 1 });
  const values = Array.from({ length: 1500 }, (_, index) => String(index));
  const requests = values.map((value, correlationId) =>
    requestBytes(Produce, produceRequest(batchOf(value)), { correlationId }),
  );
  raw.socket.write(Buffer.concat(requests));
  for (const index of values.keys()) {
    const { correlationId, topics } = await raw.reply(Produce);
    expect([correlationId, topics[0].partitions[0].baseOffset]).toEqual([index, index]);
  }
  expect(await storedValues(env)).toEqual(values);
});

test('a write with acks=0 gets no reply, and is stored though its sender hangs up at once', async () => {
  const { env, raw } = await startRaw();
  raw.socket.end(
    Buffer.concat(['a', 'b'].map((value) => requestBytes(Produce, produceRequest(batchOf(value), 0)))),
  );
  expect(await raw.reply(Produce)).toBeUndefined();
  expect(await storedValues(env)).toEqual(['a', 'b']);
});

test('an ApiVersions that is too new is answered in version 0, on a socket that stays open', async () => {
  const { raw } = await startRaw();
  raw.socket.write(requestBytes(ApiVersions, {}, { version: 99 }));
  expect(await raw.reply(ApiVersions, 0)).toMatchObject({
    errorCode: 35,
    apis: [{ key: 18, lastVersion: 4 }],
  });
  expect((await raw.ask(ApiVersions, {})).errorCode).toBe(0);
});

test('once a reply is full, the partitions after it are reported and not read', async () => {
  const { raw } = await startRaw({ partitions: 3 });
  const batch = batchOf('v'.repeat(1000));
  const indexes = [0, 1, 2];
  const partitions = indexes.map((index) => ({ index, records: [batch], offset: 0, maxBytes: 5000 }));
  const topics = [{ name: TOPIC, partitions }];
  await raw.ask(Produce, { acks: 1, topics });
  const read = vi.spyOn(Log.prototype, 'read');
  onTestFinished(() => read.mockRestore());
  const reply = await raw.ask(Fetch, { maxBytes: 1500, topics });
  const sizes = reply.topics[0].partitions.map(({ records, highWatermark }) => [
    records.length,
    highWatermark,
  ]);
  expect(sizes).toEqual([batch.length, 0, 0].map((sizeBytes) => [sizeBytes, 1]));
  expect(read).toHaveBeenCalledTimes(2);
});
