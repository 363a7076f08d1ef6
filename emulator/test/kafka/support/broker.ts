import { expect, onTestFinished } from 'vitest';
import { openCertificates, startKafka } from '../../../src/kafka/index.ts';
import { emulatorForTest } from '../../support/emulator.ts';
import { recordingLogger } from '../../support/recording-logger.ts';
import { openTestService } from '../../support/service.ts';

export const TOPIC = 'events';

/** An emulator with one stream, and what it has logged. */
export async function startBroker({ pool = 'pool', partitions = 1, ...options } = {}) {
  const { logger, log, failures } = recordingLogger();
  const streams = [`${pool}/${TOPIC}:${partitions}`];
  const emulator = await emulatorForTest({ streams, logger, ...options });
  return { emulator, env: emulator.env(pool), log, failures };
}

/** The Kafka endpoint alone, which also tells its external port. */
export async function startEndpoint({ profile, external }) {
  const { service, stream, folder } = await openTestService({ profile });
  const certificates = await openCertificates(folder, ['emulator']);
  const kafka = await startKafka({
    service,
    host: '127.0.0.1',
    port: 0,
    certificates: async () => certificates,
    external,
  });
  onTestFinished(() => kafka.close());
  const login = { KAFKA_USERNAME: `tenancy/user/${stream.poolId}`, KAFKA_PASSWORD: 'any' };
  return { kafka, env: { ...login, KAFKA_SSL_CA_LOCATION: certificates.caPath } };
}

/** Partition 0 as a REST client reads it. */
export async function readOverRest(env) {
  const stream = `${env.OCI_STREAMING_ENDPOINT}/20180418/streams/${env.OCI_STREAM_ID}`;
  const cursor = await call(`${stream}/cursors`, 'POST', { partition: '0', type: 'TRIM_HORIZON' });
  const messages = await call(`${stream}/messages?cursor=${cursor.value}`);
  return messages.map(({ offset, value }) => ({
    offset,
    value: Buffer.from(value ?? '', 'base64').toString(),
  }));
}

export async function storedValues(env) {
  return (await readOverRest(env)).map(({ value }) => value);
}

export async function call(url, method = 'GET', body = undefined) {
  const headers = body && { 'content-type': 'application/json' };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${method} ${url}: ${await response.text()}`);
  return response.status === 204 ? undefined : response.json();
}

export function eventually(look) {
  return expect.poll(look, { timeout: 40_000, interval: 20 });
}

export function poolIdOf(env) {
  return env.KAFKA_USERNAME.split('/').at(-1);
}

/** Gives the OCID of a new connect harness, in the compartment of the broker's pool. */
export async function createHarness(env, compartmentId = 'ocid1.compartment.oc1..emulator') {
  const url = `${env.OCI_STREAMING_ENDPOINT}/20180418/connectharnesses`;
  return (await call(url, 'POST', { name: 'harness', compartmentId })).id;
}
