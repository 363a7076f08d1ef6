import { expect, test } from 'vitest';
import { keyFile, newApiKey } from '../support/signing-keys.ts';
import { createHarness, poolIdOf, startBroker, TOPIC } from './support/broker.ts';
import { run } from './support/programs.ts';

const JAVA = [`${process.env.PEERS_DIR}/trino/bin/java`, '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC'];
const java = (env, ...args) => run([...JAVA, '-cp', process.env.JAVA_CLIENT_CLASSPATH, ...args], env);
const check = async (env, ...args) => JSON.parse(await java(env, 'Checks', ...args));

test.for(['oci', 'open'])(
  'under %s the documented program produces, consumes in a group and resumes, and the admin calls work',
  { timeout: 180_000 },
  async (profile) => {
    const { env, failures } = await startBroker({ profile, authToken: 'a(b)[c]:;#<' });
    expect(await java(env, 'Example', 'first')).toBe('first\n');
    expect(await java(env, 'Example', 'second')).toBe('second\n');
    expect(await check(env, 'admin')).toEqual({
      clusterId: poolIdOf(env),
      controller: expect.stringContaining(`:${env.KAFKA_BOOTSTRAP_SERVERS.split(':')[1]}`),
      clusterOperations: expect.arrayContaining(['CREATE', 'DESCRIBE', 'CLUSTER_ACTION']),
      operationsUnasked: false,
      partitions: 2,
      topicOperations: expect.arrayContaining(['READ', 'WRITE', 'DELETE']),
      retention: ['172800000', 'LONG', 1, true],
      endOffset: 2,
      groups: ['example'],
      groupState: 'EMPTY',
      groupOperations: ['READ', 'DELETE', 'DESCRIBE'],
      committed: 2,
      committedAfterReset: 1,
      groupsLeft: 0,
      topicsLeft: [TOPIC],
    });
    expect(failures()).toEqual([]);
  },
);

test.for([
  ['oci', { error: expect.stringContaining('INIT_PRODUCER_ID') }],
  ['open', { offset: 0 }],
])(
  "under %s Java's default, idempotent producer works only if the profile has idempotence",
  async ([profile, outcome]) => {
    expect(await check((await startBroker({ profile })).env, 'idempotent')).toEqual(outcome);
  },
);

test("Kafka Connect's calls find a harness's topics there already, and compacted", async () => {
  const { env } = await startBroker();
  const ready = ['TopicExistsException', 'compact'];
  expect(await check(env, 'connect', await createHarness(env))).toEqual({
    config: ready,
    offset: ready,
    status: ready,
  });
});

test('OCI-RSA-SHA256 logs in to the pool of its intent with the right key, and is refused otherwise', async () => {
  const [key, otherKey] = [newApiKey(), newApiKey()];
  const streams = [`pool/${TOPIC}:1`, 'other/secrets:1'];
  const { emulator, env, log } = await startBroker({ streams, publicKey: keyFile(key.publicKey) });
  const options = ({ privateKey }, intent) =>
    `keyId="${key.keyId}" keyFile="${keyFile(privateKey, 'der')}" intent="${intent}"`;
  const { outcomes } = await check(
    env,
    'sign',
    options(key, `streamPoolId:${poolIdOf(env)}`),
    options(key, `streamPoolId:${poolIdOf(emulator.env('other'))}`),
    options(otherKey, `streamPoolId:${poolIdOf(env)}`),
    options(key, poolIdOf(env)),
  );
  const refused = 'SaslAuthenticationException';
  expect(outcomes).toEqual([`[${TOPIC}]`, '[secrets]', refused, refused]);
  expect(log()).toMatch(/another private key.*must be streamPoolId:POOL_OCID/s);
});
