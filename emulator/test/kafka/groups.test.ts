import { expect, test } from 'vitest';
import { OffsetCommit } from '../../src/kafka/apis/offset-commit.ts';
import { OffsetFetch } from '../../src/kafka/apis/offset-fetch.ts';
import { call, eventually, startBroker, TOPIC } from './support/broker.ts';
import { collect, confluent, FROM_START, kafkajs, outsider, refusalOf, send } from './support/clients.ts';
import { startRaw } from './support/raw-client.ts';

const valuesOf = (messages) => messages.map(({ value }) => String(value));
const groupUrl = (env) =>
  `${env.OCI_STREAMING_ENDPOINT}/20180418/streams/${env.OCI_STREAM_ID}/groups/readers`;

/** A librdkafka member, with the partitions that it holds and each set that it has had to give up. */
async function member(env, settings = {}) {
  const revoked = [];
  const consumer = await confluent(env).consumer({
    ...settings,
    rebalance_cb(error, partitions) {
      if (/revoke/i.test(error.message)) revoked.push(partitions.length);
    },
  });
  const messages = await collect(consumer);
  return { consumer, messages, revoked, held: () => consumer.assignment().map(({ partition }) => partition) };
}

test.for([
  ['range', 4],
  ['cooperative-sticky', 2],
])(
  'with %s a second member gets half, the first gives up %i of 4, and it gets all back',
  async ([strategy, lost]) => {
    const { env } = await startBroker({ partitions: 4 });
    const settings = { 'partition.assignment.strategy': strategy, 'heartbeat.interval.ms': 500 };
    const first = await member(env, settings);
    await eventually(first.held).toHaveLength(4);
    const second = await member(env, settings);
    await eventually(() => [first.held().length, second.held().length]).toEqual([2, 2]);
    expect([...first.held(), ...second.held()].sort()).toEqual([0, 1, 2, 3]);
    expect(first.revoked).toEqual([lost]);
    await second.consumer.disconnect();
    await eventually(first.held).toHaveLength(4);
  },
);

test('a static member that restarts gets its partitions back with no rebalance', async () => {
  const { env } = await startBroker({ profile: 'open', partitions: 2 });
  const [steady, before] = await Promise.all(
    ['a', 'b'].map((id) => member(env, { 'group.instance.id': id })),
  );
  await eventually(() => [steady.held().length, before.held().length]).toEqual([1, 1]);
  const [held, revocations] = [before.held(), steady.revoked.length];
  await before.consumer.disconnect();
  const after = await member(env, { 'group.instance.id': 'b' });
  await eventually(after.held).toEqual(held);
  expect(steady.revoked).toHaveLength(revocations);
});

test('a member that falls silent loses its partitions when its session runs out', async () => {
  const { env } = await startBroker({ profile: 'open', partitions: 2 });
  // A static member does not say that it is leaving.
  const silent = await member(env, { 'group.instance.id': 'silent', 'session.timeout.ms': 1000 });
  await eventually(silent.held).toHaveLength(2);
  await silent.consumer.disconnect();
  await eventually((await member(env)).held).toHaveLength(2);
});

test('an outsider may commit for a group only while it has no members', async () => {
  const { env } = await startBroker();
  await send(await kafkajs(env).producer(), 'a', 'b');
  const commit = await outsider(env);
  expect(await commit('1')).toBeUndefined();
  const { messages } = await member(env);
  await eventually(() => valuesOf(messages)).toEqual(['b']);
  expect(await commit('0')).toMatch(/Unknown member/);
});

test("REST sees a Kafka group's commit and member, and its reset makes the member read again", async () => {
  const { env } = await startBroker({ profile: 'open' });
  await send(await kafkajs(env).producer(), 'a', 'b');
  const { consumer, messages } = await member(env);
  await eventually(() => messages).toHaveLength(2);
  await consumer.commitOffsets([{ topic: TOPIC, partition: 0, offset: '2' }]);
  await eventually(async () => (await call(groupUrl(env))).reservations).toMatchObject([
    { committedOffset: 1, reservedInstance: expect.stringContaining('rdkafka') },
  ]);
  await call(groupUrl(env), 'PUT', { type: 'TRIM_HORIZON' });
  await eventually(() => valuesOf(messages)).toEqual(['a', 'b', 'a', 'b']);
});

test("the delivery log tells two groups' fetches apart, and records how each ended", async () => {
  const { emulator, env } = await startBroker({ profile: 'open' });
  await emulator.streams.updateSettings(env.OCI_STREAM_ID, { delivery_log_mode: 'all' });
  await send(await kafkajs(env).producer(), 'a', 'b');
  const read = async (groupId) => {
    const consumer = await kafkajs(env).consumer({ groupId });
    const messages = await collect(consumer, FROM_START);
    await eventually(() => messages).toHaveLength(2);
    return consumer;
  };
  const [careful, careless] = [await read('careful'), await read('careless')];
  await careful.commitOffsets([{ topic: TOPIC, partition: 0, offset: '2' }]);
  await careless.disconnect();
  const attemptsOf = (group) => emulator.streams.deliveries(env.OCI_STREAM_ID, { group });
  await eventually(() => attemptsOf('careless')).toMatchObject([{ outcome: 'failed', reason: 'left' }]);
  expect(attemptsOf('careful')).toMatchObject([{ outcome: 'succeeded', via: 'kafka' }]);
});

test('a renamed stream is found under its new name, with its offsets', async () => {
  const { emulator, env } = await startBroker();
  await send(await kafkajs(env).producer(), 'a');
  await emulator.streams.updateSettings(env.OCI_STREAM_ID, { stream: 'renamed' });
  expect(await (await kafkajs(env).admin()).fetchTopicOffsets('renamed')).toMatchObject([{ high: '1' }]);
  expect(await refusalOf(send(await kafkajs(env).producer(), 'b'))).toBe('UNKNOWN_TOPIC_OR_PARTITION');
});

test("a commit's metadata and leader epoch come back, and too much metadata fails only its own partition", async () => {
  const { raw } = await startRaw({ partitions: 2 });
  const kept = { index: 0, offset: 5, leaderEpoch: 3, metadata: 'é' };
  const partitions = [kept, { index: 1, offset: 5, metadata: 'm'.repeat(4097) }];
  const reply = await raw.ask(OffsetCommit, {
    groupId: 'g',
    generation: -1,
    topics: [{ name: TOPIC, partitions }],
  });
  expect(reply.topics[0].partitions).toMatchObject([{ errorCode: 0 }, { errorCode: 12 }]);
  const { groups } = await raw.ask(OffsetFetch, { groups: [{ groupId: 'g', topics: null }] });
  expect(groups[0].topics).toMatchObject([{ name: TOPIC, partitions: [kept] }]);
});
