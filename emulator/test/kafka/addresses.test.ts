import { X509Certificate } from 'node:crypto';
import { connect } from 'node:tls';
import { expect, test } from 'vitest';
import { startRelay } from '../../../testing/relay.ts';
import { openCertificates } from '../../src/kafka/index.ts';
import { openTestService } from '../support/service.ts';
import { startEndpoint } from './support/broker.ts';
import { kafkajs, send } from './support/clients.ts';

async function advertisedTo(client) {
  const [{ host, port }] = (await (await client.admin()).describeCluster()).brokers;
  return `${host}:${port}`;
}

test('each client is told the address that it used, inside and behind a mapped port at once', async () => {
  const relay = await startRelay(() => kafka.externalPort);
  const external = { port: 0, advertised: { host: 'localhost', port: relay.port } };
  const { kafka, env } = await startEndpoint({ external });
  const client = (address, overrides) => kafkajs({ ...env, KAFKA_BOOTSTRAP_SERVERS: address }, overrides);
  // As in compose, where the service's name resolves only inside.
  const socketFactory = ({ host, port, ssl, onConnect }) =>
    connect({ host: host.replace('emulator', '127.0.0.1'), servername: host, port, ...ssl }, onConnect);

  for (const [address, overrides] of [
    [`127.0.0.1:${kafka.port}`],
    [`127.0.0.1:${kafka.port}`, { ssl: false }],
    [`localhost:${kafka.port}`],
    [`emulator:${kafka.port}`, { socketFactory }],
    [`localhost:${relay.port}`],
  ]) {
    expect(await advertisedTo(client(address, overrides))).toBe(address);
    expect(await send(await client(address, overrides).producer(), 'v')).toMatchObject([{ errorCode: 0 }]);
  }
});

test("a folder keeps its CA when the host names change, and the server's certificate follows them", async () => {
  const { folder } = await openTestService();
  const before = await openCertificates(folder, []);
  const after = await openCertificates(folder, ['emulator', '10.1.2.3']);
  const server = new X509Certificate(after.serverPem);
  expect(after.caPem).toBe(before.caPem);
  expect(after.caPem).not.toContain('PRIVATE KEY');
  expect(server.verify(new X509Certificate(before.caPem).publicKey)).toBe(true);
  for (const name of ['localhost', 'emulator']) expect(server.checkHost(name)).toBe(name);
  for (const address of ['127.0.0.1', '::1', '10.1.2.3']) expect(server.checkIP(address)).toBe(address);
  expect(new X509Certificate(before.serverPem).checkHost('emulator')).toBeUndefined();
});
