import { once } from 'node:events';
import { connect } from 'node:net';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startRelay } from '../../../testing/relay.ts';
import { APIS } from '../../src/kafka/apis/index.ts';
import { FrameSplitter, frame } from '../../src/kafka/wire/frames.ts';
import { readRequest, requestHeader } from '../../src/kafka/wire/message.ts';
import { MalformedRequestError, Reader } from '../../src/kafka/wire/reader.ts';
import { eventually, startBroker, startEndpoint, TOPIC } from './support/broker.ts';
import { collect, confluent, kafkajs, send } from './support/clients.ts';
import { batchOf, connectRaw } from './support/raw-client.ts';

const SEED = 4;
const messages = new Map(APIS.map(({ message }) => [message.key, message]));

/** One request of each API and version that librdkafka and KafkaJS send, taken off the wire. */
async function realRequests() {
  const relay = await startRelay(() => kafka.externalPort);
  const external = { port: 0, advertised: { host: '127.0.0.1', port: relay.port } };
  const { kafka, env } = await startEndpoint({ profile: 'open', external });
  const relayed = { ...env, KAFKA_BOOTSTRAP_SERVERS: `127.0.0.1:${relay.port}` };
  const plain = { 'security.protocol': 'sasl_plaintext' };
  await send(await confluent(relayed).producer({ ...plain, 'enable.idempotence': true }), 'a');
  const consumer = await confluent(relayed).consumer(plain);
  const received = await collect(consumer);
  await eventually(() => received).toHaveLength(1);
  await consumer.commitOffsets();
  await consumer.disconnect();
  const admin = await kafkajs(relayed, { ssl: false }).admin();
  await admin.createTopics({ topics: [{ topic: 'made' }] });
  await admin.describeConfigs({ resources: [{ type: 2, name: TOPIC }] });
  await admin.deleteTopics({ topics: ['made'] });
  await admin.listGroups();
  await admin.describeGroups(['readers']);
  await admin.deleteGroups(['readers']);

  const requests = new Map();
  for (const chunks of relay.sent) {
    const splitter = new FrameSplitter();
    for (const chunk of chunks) splitter.push(chunk);
    for (let next = splitter.next(Infinity); next; next = splitter.next(Infinity))
      requests.set(next.readInt32BE(), next);
  }
  return [...requests].sort(([a], [b]) => a - b).map(([, request]) => request);
}

const TELLING_BYTES = ['00', '01', '7f', '80', 'ff', 'ffffffff', '7fffffff', '80000000', 'ffffffff0f'];
const edits = fc.array(
  fc.record({
    place: fc.nat(),
    kind: fc.constantFrom('overwrite', 'overwrite', 'overwrite', 'insert', 'cut'),
    bytes: fc.oneof(
      fc.constantFrom(...TELLING_BYTES).map((hex) => Buffer.from(hex, 'hex')),
      fc.uint8Array({ minLength: 1, maxLength: 4 }),
    ),
  }),
  { minLength: 1, maxLength: 3 },
);

/** The API key and version are left alone, so that each mutant reaches its codec. */
function mutantsOf(requests, count) {
  const applied = (request, { place, kind, bytes }) => {
    const at = 4 + (place % (request.length - 3));
    if (kind === 'cut') return request.subarray(0, at);
    return Buffer.concat([
      request.subarray(0, at),
      bytes,
      request.subarray(kind === 'insert' ? at : at + bytes.length),
    ]);
  };
  return fc
    .sample(edits, { seed: SEED, numRuns: count, unbiased: true })
    .map((each, index) => each.reduce(applied, requests[index % requests.length]));
}

/** The entries and bytes that a decoded value holds. Each took at least a byte of the request. */
function sizeOf(value) {
  if (Buffer.isBuffer(value)) return value.length;
  if (typeof value !== 'object' || value === null) return 0;
  return Object.values(value).reduce(
    (sum, member) => sum + sizeOf(member),
    Array.isArray(value) ? value.length : 0,
  );
}

test('mutated real requests are refused or read into no more than they hold, and the broker serves on', async () => {
  const requests = await realRequests();
  expect(new Set(requests.map((request) => request.readInt16BE())).size).toBeGreaterThanOrEqual(20);
  const { emulator, failures } = await startBroker({ profile: 'open', pool: 'DefaultPool' });

  const outcomes = new Set();
  for (const mutant of mutantsOf(requests, 10_000)) {
    try {
      const reader = new Reader(mutant);
      const { apiKey, version } = requestHeader.read(reader);
      const request = readRequest(messages.get(apiKey), version, reader);
      outcomes.add(sizeOf(request) <= mutant.length ? 'read' : `inflated: ${mutant.toString('hex')}`);
    } catch (error) {
      outcomes.add(error instanceof MalformedRequestError ? 'refused' : error);
    }
  }
  expect(outcomes).toEqual(new Set(['read', 'refused']));

  await Promise.all(
    mutantsOf(requests, 800).map(async (mutant) => {
      const socket = connect({ host: '127.0.0.1', port: emulator.kafkaPort }).resume();
      socket.end(Buffer.concat(frame((writer) => writer.bytes(mutant))));
      await once(socket, 'close');
    }),
  );
  expect(failures()).toEqual([]);
  await emulator.reset();
  expect(await (await connectRaw(emulator.kafkaPort)).produce(batchOf('good'))).toMatchObject({
    errorCode: 0,
  });
});
