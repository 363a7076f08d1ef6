import { randomBytes } from 'node:crypto';
import { CompressionTypes } from 'kafkajs';
import { expect, test } from 'vitest';
import { call, eventually, startBroker, storedValues, TOPIC } from './support/broker.ts';
import {
  collect,
  committedOffsets,
  confluent,
  FROM_START,
  kafkajs,
  outsider,
  refusalOf,
  send,
  watchThrottles,
} from './support/clients.ts';

const MIB = 1024 * 1024;

test('a message may have 1 MiB and a key 256 bytes, and no more', async () => {
  const { env, log } = await startBroker();
  const producer = await kafkajs(env).producer();
  const write = (keyBytes, valueBytes) =>
    producer.send({ topic: TOPIC, messages: [{ key: 'k'.repeat(keyBytes), value: 'v'.repeat(valueBytes) }] });
  expect(await refusalOf(write(256, MIB - 255))).toBe('MESSAGE_TOO_LARGE');
  expect(await refusalOf(write(257, 1))).toBe('MESSAGE_TOO_LARGE');
  expect(log()).toMatch(/1048577 bytes.*key has 257 bytes/s);
  expect(await write(256, MIB - 256)).toMatchObject([{ baseOffset: '0' }]);
});

test('headers count towards the 1 MiB', async () => {
  const producer = await kafkajs((await startBroker()).env).producer();
  const write = (headerBytes) =>
    producer.send({ topic: TOPIC, messages: [{ value: 'v', headers: { h: 'x'.repeat(headerBytes) } }] });
  expect(await refusalOf(write(MIB - 1))).toBe('MESSAGE_TOO_LARGE');
  expect(await write(MIB - 2)).toMatchObject([{ baseOffset: '0' }]);
});

test("a request's 1 MiB counts all of its partitions, uncompressed", async () => {
  const { env } = await startBroker({ partitions: 2 });
  const messages = [0, 1].map((partition) => ({ partition, value: 'v'.repeat(600_000) }));
  const sent = (await kafkajs(env).producer()).send({
    topic: TOPIC,
    messages,
    compression: CompressionTypes.GZIP,
  });
  expect(await refusalOf(sent)).toBe('MESSAGE_TOO_LARGE');
  expect(await storedValues(env)).toEqual([]);
});

test.for([
  ['oci', true],
  ['open', false],
])('under %s, writing far more than 1 MB a second is throttled: %s', async ([profile, isThrottled]) => {
  const { env, log } = await startBroker({ profile });
  const { client, throttles } = watchThrottles(env);
  const producer = await client.producer();
  const value = randomBytes(500_000);
  for (let count = 0; count < 20 && throttles.length === 0; count++) await send(producer, value);
  expect(throttles.length > 0).toBe(isThrottled);
  expect(log().includes('more than 1 MB a second')).toBe(isThrottled);
});

test.for([
  ['get', 'Fetch', '5 get'],
  ['heartbeat', 'Heartbeat', '5 heartbeat'],
  ['commit', 'OffsetCommit', '10 OffsetCommit'],
  ['cursor', 'ListOffsets', '5 cursor'],
  ['group', 'OffsetFetch', '10 OffsetFetch'],
])('%s calls by %s are throttled above %s calls a second', async ([operation, api, rate]) => {
  const { env, log } = await startBroker();
  const { client, throttles } = watchThrottles(env);
  const consumer = await client.consumer({ maxWaitTimeInMs: 1, heartbeatInterval: 1 });
  const admin = await client.admin();
  const isReading = operation === 'get' || operation === 'heartbeat' || operation === 'commit';
  if (isReading) await collect(consumer, FROM_START);
  const calls = {
    commit: () => consumer.commitOffsets([{ topic: TOPIC, partition: 0, offset: '0' }]),
    cursor: () => admin.fetchTopicOffsets(TOPIC),
    group: () => committedOffsets(admin),
  };
  while (calls[operation] && !throttles.includes(api)) await calls[operation]();
  await eventually(() => throttles).toContain(api);
  expect(log()).toContain(`allows ${rate} calls a second`);
});

test('admin calls are throttled after a burst of 100', async () => {
  const { client, throttles } = watchThrottles((await startBroker()).env);
  const admin = await client.admin();
  let calls = 0;
  for (; throttles.length === 0; calls++) await admin.listGroups();
  expect(calls).toBeGreaterThan(100);
});

test("a stream's 51st group is refused, counting REST's too", async () => {
  const { env, log } = await startBroker();
  const groupCursors = `${env.OCI_STREAMING_ENDPOINT}/20180418/streams/${env.OCI_STREAM_ID}/groupCursors`;
  for (let count = 1; count < 50; count++)
    await call(groupCursors, 'POST', { groupName: `rest-${count}`, type: 'LATEST' });
  await collect(await kafkajs(env).consumer({ groupId: 'fiftieth' }));

  const surplus = await kafkajs(env).consumer({ groupId: 'surplus' });
  const crashed = new Promise((_, reject) =>
    surplus.on(surplus.events.CRASH, ({ payload }) => reject(payload.error)),
  );
  const [refusal] = await Promise.all([refusalOf(crashed), collect(surplus)]);
  expect(refusal).toBe('POLICY_VIOLATION');
  expect(log()).toContain('has 50 groups, which is the limit, so surplus');
});

test("a tenancy's 51st partition, and retention outside 24 to 168 hours, are refused", async () => {
  const { env, log } = await startBroker();
  const admin = await kafkajs(env).admin();
  const create = (topic) => admin.createTopics({ topics: [{ topic: 'new', ...topic }] });
  expect(await refusalOf(create({ numPartitions: 50 }))).toBe('POLICY_VIOLATION');
  expect(log()).toContain('may have 50 partitions');
  expect(await refusalOf(create({ configEntries: [{ name: 'retention.ms', value: '3600000' }] }))).toBe(
    'INVALID_CONFIG',
  );
  expect(await create({ numPartitions: 49 })).toBe(true);
});

test('a consumer that is behind retention goes on from the oldest message left', async () => {
  const { emulator, env } = await startBroker();
  const producer = await kafkajs(env).producer();
  await send(producer, 'old');
  await emulator.clock.advance(23 * 3_600_000);
  await send(producer, 'new');
  await (await outsider(env))('0');
  await emulator.clock.advance(2 * 3_600_000);
  const received = await collect(await confluent(env).consumer());
  await eventually(() => received.map(({ value }) => String(value))).toEqual(['new']);
});
