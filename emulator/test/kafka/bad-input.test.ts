import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { ApiVersions } from '../../src/kafka/apis/api-versions.ts';
import { Fetch } from '../../src/kafka/apis/fetch.ts';
import { Produce } from '../../src/kafka/apis/produce.ts';
import { MAX_INFLATED_BYTES } from '../../src/log/index.ts';
import { storedValues } from './support/broker.ts';
import {
  batchOf,
  connectRaw,
  fetchRequest,
  produceRequest,
  requestBytes,
  resealed,
  startRaw,
} from './support/raw-client.ts';

function edited(bytes, edit) {
  edit(bytes);
  return bytes;
}

const goodRequest = () => requestBytes(Produce, produceRequest(batchOf('bad')));

async function expectOthersToCarryOn({ emulator, env }) {
  expect(await (await connectRaw(emulator.kafkaPort)).produce(batchOf('good'))).toMatchObject({
    baseOffset: 0,
  });
  expect(await storedValues(env)).toEqual(['good']);
}

test.for([
  ['an empty frame', () => Buffer.alloc(4), 'does not fit'],
  ['an HTTP request', () => Buffer.from('GET / HTTP/1.1\r\n\r\n'), 'the limit is 33554432'],
  ['a negative size', () => Buffer.from('ffffffff', 'hex'), 'the limit is'],
  ['a frame that ends early', () => edited(goodRequest(), (bytes) => bytes.writeInt32BE(40)), 'does not fit'],
  ['an unknown API', () => edited(goodRequest(), (bytes) => bytes.writeInt16BE(999, 4)), 'API 999'],
  ['an old version', () => edited(goodRequest(), (bytes) => bytes.writeInt16BE(2, 6)), 'Produce version 2'],
])('%s closes its connection', async ([, bytes, explanation]) => {
  const broker = await startRaw();
  broker.raw.socket.write(bytes());
  expect(await broker.raw.reply(Produce)).toBeUndefined();
  expect(broker.log()).toContain(explanation);
  await expectOthersToCarryOn(broker);
});

function withCount(count) {
  const batch = batchOf('a', 'b');
  batch.writeInt32BE(count - 1, 23);
  batch.writeInt32BE(count, 57);
  return resealed(batch);
}

function gzipBomb() {
  const header = edited(batchOf('a').subarray(0, 61), (bytes) => bytes.writeInt16BE(1, 21));
  return resealed(Buffer.concat([header, gzipSync(Buffer.alloc(MAX_INFLATED_BYTES + 1), { level: 1 })]));
}

test.for([
  ['a bad CRC', () => edited(batchOf('a'), (bytes) => bytes.write('b', bytes.length - 2)), 2],
  ['a record count that is too high', () => withCount(3), 87],
  ['a record count that is too low', () => withCount(1), 87],
  ['no bytes', () => Buffer.alloc(0), 2],
  ['more than the limit once inflated', gzipBomb, 10],
])('a batch with %s gets its error', async ([, batch, errorCode]) => {
  const broker = await startRaw();
  expect(await broker.raw.produce(batch())).toMatchObject({ errorCode });
  await expectOthersToCarryOn(broker);
});

test('before login a frame may have only 64 KiB', async () => {
  const { raw, log } = await startRaw({ profile: 'oci' });
  raw.socket.write(Buffer.from('00010001', 'hex'));
  expect(await raw.reply(ApiVersions)).toBeUndefined();
  expect(log()).toContain('the limit is 65536');
});

/** The most bytes that any socket of the emulator has had waiting to be sent. */
function watchBacklog() {
  const backlog = { peakBytes: 0 };
  const watch = ({ socket }) => {
    const write = socket.write.bind(socket);
    socket.write = (...args) => {
      backlog.peakBytes = Math.max(backlog.peakBytes, socket.writableLength + args[0].length);
      return write(...args);
    };
  };
  subscribe('net.server.socket', watch);
  onTestFinished(() => void unsubscribe('net.server.socket', watch));
  return backlog;
}

test('replies do not pile up for a client that stops reading, and all come once it reads again', async () => {
  const [fetches, replyBytes] = [60, 900_000];
  const backlog = watchBacklog();
  const { emulator, raw } = await startRaw();
  await raw.produce(batchOf('v'.repeat(replyBytes)));
  raw.socket.write(Buffer.concat(Array(fetches).fill(requestBytes(Fetch, fetchRequest(0)))));

  // This gives a pile the time to grow. However long it takes, a sound broker holds one reply.
  const other = await connectRaw(emulator.kafkaPort);
  for (let count = 0; count < fetches; count++) await other.ask(Fetch, fetchRequest(0));
  for (let count = 0; count < fetches; count++) expect(await raw.reply(Fetch)).toBeDefined();
  expect(Math.round(backlog.peakBytes / replyBytes)).toBe(1);
});
