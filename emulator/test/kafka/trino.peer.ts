import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../../testing/folder.ts';
import { freePort } from '../../../testing/free-port.ts';
import { startBroker, TOPIC } from './support/broker.ts';
import { kafkajs } from './support/clients.ts';

const PREFIX = `${process.env.PEERS_DIR}/trino`;
const SERVER = `${PREFIX}/opt/trino-server`;

/** A server on loopback with the Kafka connector alone. It gives the server's address. */
async function startTrino(env) {
  const cwd = temporaryFolder();
  for (const folder of ['etc/catalog', 'plugin']) mkdirSync(join(cwd, folder), { recursive: true });
  symlinkSync(`${SERVER}/plugin/kafka`, join(cwd, 'plugin/kafka'));
  const write = (name, settings) =>
    writeFileSync(
      join(cwd, name),
      Object.entries(settings)
        .map((pair) => `${pair.join('=')}\n`)
        .join(''),
    );
  const port = await freePort();
  write('etc/config.properties', {
    'node.environment': 'test',
    'node.bind-ip': '127.0.0.1',
    'node.internal-address': '127.0.0.1',
    'http-server.http.port': port,
    'http-server.log.enabled': false,
    'discovery.uri': `http://127.0.0.1:${port}`,
  });
  write('etc/kafka-client.properties', {
    'security.protocol': 'SASL_SSL',
    'sasl.mechanism': 'PLAIN',
    'sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required username="${env.KAFKA_USERNAME}" password="${env.KAFKA_PASSWORD}";`,
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.location': env.KAFKA_SSL_CA_LOCATION,
  });
  write('etc/catalog/kafka.properties', {
    'connector.name': 'kafka',
    'kafka.nodes': env.KAFKA_BOOTSTRAP_SERVERS,
    'kafka.table-names': TOPIC,
    'kafka.config.resources': 'etc/kafka-client.properties',
  });

  const flags = [
    '-Xmx1g',
    '-XX:TieredStopAtLevel=1',
    '-Djdk.attach.allowAttachSelf=true',
    '-Dconfig=etc/config.properties',
  ];
  const server = spawn(
    `${PREFIX}/bin/java`,
    [...flags, '-cp', `${SERVER}/lib/*`, 'io.trino.server.TrinoServer'],
    { cwd },
  );
  const closed = once(server, 'close');
  onTestFinished(() => server.kill('SIGKILL') && closed);
  let output = '';
  await new Promise((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.on('data', (text) => {
        output += text;
        if (output.includes('SERVER STARTED')) resolve();
      });
    }
    closed.then(() => reject(new Error(`Trino stopped:\n${output.slice(-4000)}`)));
  });
  return `http://127.0.0.1:${port}`;
}

async function query(address, sql) {
  const headers = { 'x-trino-user': 'test' };
  const rows = [];
  let page = await (await fetch(`${address}/v1/statement`, { method: 'POST', body: sql, headers })).json();
  for (; page.nextUri; rows.push(...(page.data ?? [])))
    page = await (await fetch(page.nextUri, { headers })).json();
  if (page.error) throw new Error(page.error.message);
  return rows;
}

test("Trino counts a stream's messages in SQL", { timeout: 280_000 }, async () => {
  const { env, failures } = await startBroker({ partitions: 3 });
  const messages = Array.from({ length: 1000 }, (_, index) => ({
    partition: index % 3,
    value: JSON.stringify({ line: index < 400 ? '24' : '73' }),
  }));
  await (await kafkajs(env).producer()).send({ topic: TOPIC, messages });
  const trino = await startTrino(env);
  const sql = `SELECT json_extract_scalar(_message, '$.line'), count(*) FROM kafka.default.${TOPIC} GROUP BY 1 ORDER BY 1`;
  // Its one node takes a moment to announce itself, and the scheduler longer to hear of it.
  await expect
    .poll(() => query(trino, sql), { timeout: 90_000, interval: 500 })
    .toEqual([
      ['24', 400],
      ['73', 600],
    ]);
  expect(failures()).toEqual([]);
});
