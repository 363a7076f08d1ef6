import { pino } from 'pino';
import { expect, onTestFinished } from 'vitest';
import { startEmulator } from '../../../src/index.ts';

export const TOPIC = 'events';

/** An emulator with one stream, and what it has logged. */
export async function startBroker({ pool = 'pool', partitions = 1, ...options } = {}) {
  const lines = [];
  const logger = pino({}, { write: (line) => lines.push(JSON.parse(line).msg) });
  const streams = [`${pool}/${TOPIC}:${partitions}`];
  const emulator = await startEmulator({ ephemeral: !options.dataDir, streams, logger, ...options });
  onTestFinished(() => emulator.close());
  return { emulator, env: emulator.env(pool), log: () => lines.join('\n') };
}

/** Partition 0 as a REST client reads it. */
export async function readOverRest(env) {
  const stream = `${env.OCI_STREAMING_ENDPOINT}/20180418/streams/${env.OCI_STREAM_ID}`;
  const cursor = await call(`${stream}/cursors`, 'POST', { partition: '0', type: 'TRIM_HORIZON' });
  const messages = await call(`${stream}/messages?cursor=${cursor.value}`);
  return messages.map(({ offset, value }) => ({ offset, value: Buffer.from(value ?? '', 'base64').toString() }));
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
