import { Admin } from '@platformatic/kafka';
import { ConfigResourceTypes } from 'kafkajs';
import { expect, onTestFinished, test } from 'vitest';
import { call, startBroker, TOPIC } from './support/broker.ts';
import { collect, committedOffsets, FROM_START, kafkajs, refusalOf, send } from './support/clients.ts';

test('a topic is made as a stream, described and deleted', async () => {
  const { env } = await startBroker();
  const admin = await kafkajs(env).admin();
  const configEntries = [{ name: 'retention.ms', value: String(48 * 3_600_000) }];
  await admin.createTopics({ topics: [{ topic: 'trial' }], validateOnly: true, waitForLeaders: false });
  await admin.createTopics({
    topics: [{ topic: 'made', numPartitions: 3, replicationFactor: 3, configEntries }],
  });
  expect(await admin.listTopics()).toEqual([TOPIC, 'made']);

  const streams = `${env.OCI_STREAMING_ENDPOINT}/20180418/streams`;
  const [{ id }] = await call(`${streams}?streamPoolId=${env.KAFKA_USERNAME.split('/').at(-1)}&name=made`);
  expect(await call(`${streams}/${id}`)).toMatchObject({ partitions: 3, retentionInHours: 48 });
  const resources = [{ type: ConfigResourceTypes.TOPIC, name: 'made', configNames: ['retention.ms'] }];
  expect((await admin.describeConfigs({ resources })).resources[0].configEntries).toMatchObject([
    { configName: 'retention.ms', configValue: configEntries[0].value },
  ]);

  await admin.deleteTopics({ topics: ['made'] });
  expect(await admin.listTopics()).toEqual([TOPIC]);
});

test.for([
  [{ topic: 'no spaces' }, 'INVALID_TOPIC_EXCEPTION'],
  [{ topic: 'a', configEntries: [{ name: 'retension.ms', value: '1' }] }, 'INVALID_CONFIG'],
  [{ topic: 'a', numPartitions: 0 }, 'INVALID_PARTITIONS'],
  [{ topic: 'a', configEntries: [{ name: 'cleanup.policy', value: 'compact' }] }, 'INVALID_CONFIG'],
])('the topic %j is refused', async ([topic, refusal]) => {
  const admin = await kafkajs((await startBroker()).env).admin();
  expect(await refusalOf(admin.createTopics({ topics: [topic] }))).toBe(refusal);
});

test('topic admin works in the newest versions too', async () => {
  const { emulator } = await startBroker({ profile: 'open' });
  const admin = new Admin({ clientId: 'test', bootstrapBrokers: [emulator.bootstrapServers] });
  onTestFinished(() => admin.close());
  expect(await admin.createTopics({ topics: ['made'], partitions: 2 })).toMatchObject([
    { name: 'made', partitions: 2 },
  ]);
  expect(await admin.listTopics()).toEqual(['made']);
  await admin.deleteTopics({ topics: ['made'] });
  expect(await admin.listGroups()).toEqual(new Map());
});

test('under oci a topic is auto-created only once its pool allows that', async () => {
  const { env, log } = await startBroker();
  const producer = await kafkajs(env).producer();
  const write = () => producer.send({ topic: 'new', messages: [{ value: 'v' }] });
  expect(await refusalOf(write())).toBe('UNKNOWN_TOPIC_OR_PARTITION');
  expect(log()).toContain('autoCreateTopicsEnable');

  const pool = `${env.OCI_STREAMING_ENDPOINT}/20180418/streampools/${env.KAFKA_USERNAME.split('/').at(-1)}`;
  await call(pool, 'PUT', { kafkaSettings: { autoCreateTopicsEnable: true } });
  expect(await write()).toMatchObject([{ baseOffset: '0' }]);
});

test('under open a topic is auto-created with 4 partitions', async () => {
  const { env } = await startBroker({ profile: 'open' });
  await (await kafkajs(env).producer()).send({ topic: 'new', messages: [{ value: 'v' }] });
  expect(await (await kafkajs(env).admin()).fetchTopicOffsets('new')).toHaveLength(4);
});

test('a group is listed and described, and can be deleted only once it is empty', async () => {
  const { env } = await startBroker();
  await send(await kafkajs(env).producer(), 'a');
  const consumer = await kafkajs(env, { clientId: 'reader-1' }).consumer();
  await collect(consumer, FROM_START);
  await consumer.commitOffsets([{ topic: TOPIC, partition: 0, offset: '1', metadata: 'note' }]);
  const admin = await kafkajs(env).admin();
  const describe = async () => (await admin.describeGroups(['readers'])).groups[0];

  expect((await admin.listGroups()).groups).toEqual([{ groupId: 'readers', protocolType: 'consumer' }]);
  expect(await describe()).toMatchObject({ state: 'Stable', members: [{ clientId: 'reader-1' }] });
  await expect(admin.deleteGroups(['readers'])).rejects.toMatchObject({ groups: [{ errorCode: 68 }] });

  await consumer.disconnect();
  expect(await describe()).toMatchObject({ state: 'Empty', members: [] });
  expect(await committedOffsets(admin)).toEqual([{ partition: 0, offset: '1', metadata: 'note' }]);
  await admin.deleteGroups(['readers']);
  expect(await describe()).toMatchObject({ state: 'Dead' });
  expect(await committedOffsets(admin)).toMatchObject([{ offset: '-1' }]);
});
