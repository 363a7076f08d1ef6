// Requests that real clients send only by mistake, or faster than they can be made to.
import { expect, onTestFinished, test, vi } from 'vitest';
import { CreateTopics } from '../../src/kafka/apis/create-topics.ts';
import { DeleteTopics } from '../../src/kafka/apis/delete-topics.ts';
import { DescribeCluster } from '../../src/kafka/apis/describe-cluster.ts';
import { DescribeConfigs } from '../../src/kafka/apis/describe-configs.ts';
import { ListOffsets } from '../../src/kafka/apis/list-offsets.ts';
import { Metadata } from '../../src/kafka/apis/metadata.ts';
import { OffsetCommit } from '../../src/kafka/apis/offset-commit.ts';
import { OffsetFetch } from '../../src/kafka/apis/offset-fetch.ts';
import { OffsetForLeaderEpoch } from '../../src/kafka/apis/offset-for-leader-epoch.ts';
import { SaslAuthenticate } from '../../src/kafka/apis/sasl-authenticate.ts';
import { SaslHandshake } from '../../src/kafka/apis/sasl-handshake.ts';
import { stopRealTime } from '../rest/support/emulator.ts';
import { TOPIC } from './support/broker.ts';
import { startRaw } from './support/raw-client.ts';

const ID = 'ab'.repeat(16);
const twin = { name: 'twin', partitionCount: 1, replicationFactor: 1 };
const asked = (fields) => ({ topics: [{ name: TOPIC, partitions: [{ index: 0, ...fields }] }] });

test.for([
  ['a topic named twice', CreateTopics, { topics: [twin, twin] }, { topics: [{ errorCode: 42 }] }],
  ['a name and an id', DeleteTopics, { topics: [{ name: TOPIC, id: ID }] }, { topics: [{ errorCode: 42 }] }],
  ['an unknown id', Metadata, { topics: [{ name: null, id: ID }] }, { topics: [{ id: ID, errorCode: 100 }] }],
  [
    'another broker',
    DescribeConfigs,
    { resources: [{ type: 4, name: '7' }] },
    { resources: [{ errorCode: 42 }] },
  ],
  ['the controllers', DescribeCluster, { endpointType: 2 }, { errorCode: 114 }],
  ['a later leader epoch', ListOffsets, asked({ currentLeaderEpoch: 3 }), asked({ errorCode: 75 })],
  ['an epoch that never was', OffsetForLeaderEpoch, asked({ leaderEpoch: 3 }), asked({ endOffset: -1 })],
  ['the only epoch', OffsetForLeaderEpoch, asked({ leaderEpoch: 0 }), asked({ endOffset: 0 })],
])('a request with %s is answered as Kafka would', async ([, message, request, reply]) => {
  expect(await (await startRaw()).raw.ask(message, request)).toMatchObject(reply);
});

async function logIn(raw, { KAFKA_USERNAME }, actingAs = '') {
  await raw.ask(SaslHandshake, { mechanism: 'PLAIN' });
  return raw.ask(SaslAuthenticate, { token: Buffer.from(`${actingAs}\0${KAFKA_USERNAME}\0token`) });
}

test('a login may not act as another user', async () => {
  const { raw, env } = await startRaw({ profile: 'oci' });
  expect(await logIn(raw, env, env.KAFKA_USERNAME)).toMatchObject({ errorCode: 0 });
  expect(await logIn(raw, env, 'admin')).toMatchObject({ errorCode: 58 });
});

// Time stands still, so exactly two seconds' worth get through. The login has used one handshake.
test.for(
  [
    [OffsetCommit, { groupId: 'g', generation: -1, ...asked({ offset: 0 }) }, 10, 20],
    [OffsetFetch, { groups: [{ groupId: 'g', topics: null }] }, 10, 20],
    [Metadata, { topics: [] }, 500, 1000],
    [SaslHandshake, { mechanism: 'PLAIN' }, 500, 999],
  ].map(([message, request, rate, burst]) => ({ name: message.name, message, request, rate, burst })),
)('$name has a rate of $rate a second', async ({ message, request, rate, burst }) => {
  stopRealTime();
  onTestFinished(() => void vi.useRealTimers());
  const { raw, env, log } = await startRaw({ profile: 'oci' });
  await logIn(raw, env);
  for (let count = 0; count < burst; count++) await raw.ask(message, request);
  expect(log()).not.toContain('OCI allows');
  await raw.ask(message, request);
  expect(log()).toContain(`OCI allows ${rate} ${message.name} calls a second`);
});
