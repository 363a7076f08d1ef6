import { promisify } from 'node:util';
import { loadKafkaClient } from '@headway/common';
import { describe, expect } from 'vitest';
import { arrival } from '../../../testing/arrival.ts';
import { test } from '../../../testing/headway.ts';
import { startStream } from '../../../testing/stream.ts';

const MINUTE_MS = 60_000;
const inMinutes = (minutes) => Date.now() + minutes * MINUTE_MS;

/** Over Kafka, where a writer chooses each message's time. */
async function publish(emulator, messages, timeMs = Date.now()) {
  const { Producer } = await loadKafkaClient();
  const producer = new Producer({ ...emulator.librdkafkaConfig(), dr_cb: true });
  await promisify(producer.connect.bind(producer))({});
  for (const message of messages) {
    producer.produce(
      'tfl-arrivals',
      null,
      Buffer.from(JSON.stringify(message)),
      message.predictionKey,
      timeMs,
    );
  }
  await promisify(producer.flush.bind(producer))(30_000);
  await promisify(producer.disconnect.bind(producer))();
}

describe.concurrent('headway board, piped,', () => {
  test('prints the busiest stop or the one asked for, and joins no group', async ({
    headway,
    onTestFinished,
  }) => {
    const { emulator, env } = await startStream({ onTestFinished }, { partitions: 3 });
    const bank = { naptanId: '490B', stationName: 'Bank Station', lineName: '8' };
    await publish(emulator, [
      arrival('a', inMinutes(10)),
      arrival('b', inMinutes(20)),
      arrival('c', inMinutes(10), bank),
    ]);
    const groupCalls = ['heartbeat', 'commit'].map((operation) =>
      emulator.faults.add({ kind: 'error', operation }),
    );
    const board = (...words) => headway(['board', ...words], env).ended;

    expect(await board()).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(
        /^Bow Church \(Stop A\)\n.*\n25 +Ilford +\d+ min\n25 +Ilford +\d+ min\n\nData is \d+ s old/,
      ),
    });
    expect((await board('bank', 'st')).stdout).toMatch(/^Bank Station \(Stop A\)\n490B\n8 +Ilford/);
    expect(await board('nowhere')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('matches "nowhere"'),
    });
    expect(groupCalls.map(({ timesFired }) => timesFired)).toEqual([0, 0]);
  });

  test('gives up on a broker that answers no fetch', async ({ headway, onTestFinished }) => {
    const { emulator, env } = await startStream({ onTestFinished });
    await publish(emulator, [arrival('a', inMinutes(10))]);
    emulator.faults.add({ kind: 'error', operation: 'get' });
    expect(await headway(['board'], env).ended).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('gave no messages for 15 s'),
    });
  });

  test('does not read the old part of the stream', async ({ headway, onTestFinished }) => {
    const { emulator, env } = await startStream({ onTestFinished });
    await publish(
      emulator,
      [arrival('old', inMinutes(10), { destinationName: 'Long Ago' })],
      inMinutes(-120),
    );
    await publish(
      emulator,
      [arrival('unchanged', inMinutes(10), { destinationName: 'Hainault' })],
      inMinutes(-30),
    );
    await publish(emulator, [arrival('new', inMinutes(20))]);
    expect((await headway(['board'], env).ended).stdout.match(/Long Ago|Hainault|Ilford/g)).toEqual([
      'Hainault',
      'Ilford',
    ]);
  });

  test('says that a stream is empty, or how long ago its producer stopped', async ({
    headway,
    onTestFinished,
  }) => {
    const { emulator, env } = await startStream({ onTestFinished }, { partitions: 2 });
    expect((await headway(['board'], env).ended).stdout).toContain('no arrivals yet');
    const thenMs = inMinutes(-190);
    await publish(emulator, [arrival('a', thenMs, { timestamp: new Date(thenMs).toISOString() })], thenMs);
    expect((await headway(['board'], env).ended).stdout).toMatch(
      /^No departures are expected.\n\nData is 3 h old/,
    );
  });
});
