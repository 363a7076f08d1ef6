import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { Fetch } from '../../src/kafka/apis/fetch.ts';
import { startBroker, storedValues, TOPIC } from './support/broker.ts';
import { run } from './support/programs.ts';
import { fetchRequest, startRaw } from './support/raw-client.ts';

const example = (name) => fileURLToPath(new URL(`../../../docs/clients/${name}`, import.meta.url));

// Each example sends its argument, then prints and commits what its group has not read yet.
test.for([
  ['the Confluent JavaScript client', [process.execPath, example('confluent.mjs')]],
  ['KafkaJS', [process.execPath, example('kafkajs.mjs')]],
  ['@platformatic/kafka', [process.execPath, example('platformatic.mjs')]],
  ['kcat', ['bash', example('kcat.sh')]],
  ['confluent-kafka for Python', ['python', example('with_confluent_kafka.py')]],
  ['kafka-python', ['python', example('with_kafka_python.py')]],
  ['aiokafka', [`${process.env.PEERS_DIR}/aiokafka/bin/python`, example('with_aiokafka.py')]],
  ['sarama', [`${process.env.PEERS_DIR}/sarama-example`]],
])('%s produces, consumes in a group, commits and resumes over SASL_SSL', async ([, command]) => {
  const { env, failures } = await startBroker({ profile: 'oci', authToken: 'a(b)[c]:;#<' });
  expect(await run([...command, 'first'], env)).toBe('first\n');
  expect(await run([...command, 'second'], env)).toBe('second\n');
  expect(failures()).toEqual([]);
});

test.for([
  ['gzip', 1],
  ['snappy', 2],
  ['lz4', 3],
  ['zstd', 4],
])(
  "kcat's %s batches are stored as they came, and both kcat and REST read them",
  async ([codec, attribute]) => {
    const { env, raw } = await startRaw();
    const value = 'bus '.repeat(500);
    const kcat = ['kcat', '-b', env.KAFKA_BOOTSTRAP_SERVERS, '-t', TOPIC];
    await run([...kcat, '-P', '-z', codec], env, `${value}\n`);
    const { topics } = await raw.ask(Fetch, fetchRequest(0));
    expect(topics[0].partitions[0].records.readInt16BE(21)).toBe(attribute);
    expect(await run([...kcat, '-C', '-e'], env)).toBe(`${value}\n`);
    expect(await storedValues(env)).toEqual([value]);
  },
);

test('the certificate passes the strict checks that are the default from Python 3.13', async () => {
  const { emulator } = await startBroker({ allowedHosts: ['emulator'] });
  const program = `
import socket, ssl, sys
context = ssl.create_default_context(cafile=sys.argv[1])
context.verify_flags |= ssl.VERIFY_X509_STRICT
for name in sys.argv[3:]:
    context.wrap_socket(socket.create_connection(("127.0.0.1", int(sys.argv[2]))), server_hostname=name).close()
    print(name)`;
  const names = ['localhost', '127.0.0.1', '::1', 'emulator'];
  const printed = await run(['python', '-c', program, emulator.caPath, String(emulator.kafkaPort), ...names]);
  expect(printed).toBe(`${names.join('\n')}\n`);
});

test('kafka-python describes a group, with its authorized operations', async () => {
  const { env } = await startBroker({ profile: 'open', pool: 'DefaultPool' });
  await run(['python', example('with_kafka_python.py'), 'first'], env);
  const program = `
import sys, kafka
[group] = kafka.KafkaAdminClient(bootstrap_servers=sys.argv[1]).describe_consumer_groups(["example"])
print(group.state, *sorted(group.authorized_operations))`;
  expect(await run(['python', '-c', program, env.KAFKA_BOOTSTRAP_SERVERS])).toBe(
    'Empty DELETE DESCRIBE READ\n',
  );
});
