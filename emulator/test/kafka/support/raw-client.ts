import { once } from 'node:events';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';
import { Produce } from '../../../src/kafka/apis/produce.ts';
import { Connection } from '../../../src/kafka/network/connection.ts';
import { frame } from '../../../src/kafka/wire/frames.ts';
import { requestHeader } from '../../../src/kafka/wire/message.ts';
import { Reader } from '../../../src/kafka/wire/reader.ts';
import { crcOf } from '../../../src/log/batches/header.ts';
import { encodeBatch } from '../../../src/log/index.ts';
import { startBroker, TOPIC } from './broker.ts';

/** The newest, but for the Fetch that wants topic ids. */
const versionOf = (message) => Math.min(message.lastVersion, 12);

export function requestBytes(message, request, { version = versionOf(message), correlationId = 0 } = {}) {
  const pieces = frame((writer) => {
    requestHeader.write(writer, { apiKey: message.key, version, correlationId, clientId: 'raw' });
    if (message.isFlexible(version)) writer.unsignedVarint(0);
    message.codecs(version).request.write(writer, request);
  });
  return Buffer.concat(pieces);
}

/** Sends what no real client would, or at a moment that none can be made to. */
export async function connectRaw(port) {
  const socket = connect({ host: '127.0.0.1', port, noDelay: true });
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  const connection = new Connection(socket);

  /** Undefined if the broker hangs up instead. */
  async function reply(message, version = versionOf(message)) {
    const bytes = await connection.nextFrame(Infinity);
    if (!bytes) return undefined;
    const reader = new Reader(bytes);
    const correlationId = reader.int32();
    if (message.isFlexible(version) && message.name !== 'ApiVersions') reader.skipTaggedFields();
    return { correlationId, ...message.codecs(version).response.read(reader) };
  }
  function ask(message, request, version) {
    socket.write(requestBytes(message, request, { version }));
    return reply(message, version);
  }
  const produce = async (batch) => (await ask(Produce, produceRequest(batch))).topics[0].partitions[0];
  return { socket, reply, ask, produce };
}

/** A broker that needs no login, and a raw connection to it. */
export async function startRaw(options = {}) {
  const broker = await startBroker({ profile: 'open', pool: 'DefaultPool', ...options });
  return { ...broker, raw: await connectRaw(broker.emulator.kafkaPort) };
}

export function produceRequest(batch, acks = -1) {
  return { acks, topics: [{ name: TOPIC, partitions: [{ index: 0, records: [batch] }] }] };
}

export function fetchRequest(offset, overrides = {}) {
  const partitions = [{ index: 0, offset, maxBytes: 1_000_000 }];
  return { minBytes: 1, maxBytes: 1_000_000, topics: [{ name: TOPIC, partitions }], ...overrides };
}

export function batchOf(...values) {
  const messages = values.map((value) => ({ key: null, value: Buffer.from(value) }));
  return Buffer.from(encodeBatch(messages, Date.now()).bytes);
}

/** Gives a batch that has been edited its true length and CRC. */
export function resealed(batch) {
  batch.writeInt32BE(batch.length - 12, 8);
  batch.writeUInt32BE(crcOf(batch), 17);
  return batch;
}
