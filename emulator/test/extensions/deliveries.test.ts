import { expect } from 'vitest';
import { eventually, test } from '../../../testing/headway.ts';
import { crashableEmulator } from './crashable.ts';

const story = async (emulator, query = '') =>
  (await emulator.get(`deliveries${query}`)).map(
    ({ member, firstOffset, lastOffset, outcome, reason }) =>
      `${member.split('-')[0]} ${firstOffset}-${lastOffset} ${reason ?? outcome}`,
  );

test('over REST, the log says why an offset came again', async ({ headway }) => {
  const emulator = await crashableEmulator(headway, { settings: { delivery_log_mode: 'all' } });
  await emulator.rest().put('a', 'b', 'c');
  await (await emulator.rest().join('silent')).read(2);
  await emulator.advanceSec(31);
  const heir = await emulator.rest().join('heir');
  await heir.read(2);
  await heir.read(2);
  await emulator.rest().moveGroup({ type: 'TRIM_HORIZON' });
  await (await emulator.rest().join('heir')).read(1);
  await emulator.crash();
  await (await emulator.rest().join('late')).read(1);

  expect(await story(emulator)).toEqual([
    'silent 0-1 timed-out',
    'heir 0-1 succeeded',
    'heir 2-2 group-reset',
    'heir 0-0 restarted',
    'late 0-0 pending',
  ]);
  expect(await story(emulator, '?group=group&offset=1')).toEqual([
    'silent 0-1 timed-out',
    'heir 0-1 succeeded',
  ]);
});

test('over Kafka, a member that leaves fails what it had not committed', async ({ headway }) => {
  const emulator = await crashableEmulator(headway, { settings: { delivery_log_mode: 'all' } });
  await emulator.rest().put('a', 'b', 'c');
  async function readThenCommit(clientId, offset) {
    const consumer = emulator.kafka(clientId).consumer({ groupId: 'group', maxWaitTimeInMs: 50 });
    const seen = [];
    await consumer.subscribe({ topic: 'events', fromBeginning: true });
    await consumer.run({
      autoCommit: false,
      eachMessage: async ({ message }) => void seen.push(message.offset),
    });
    await eventually(() => expect(seen).toContain('2'));
    await consumer.commitOffsets([{ topic: 'events', partition: 0, offset }]);
    await consumer.disconnect();
  }
  await readThenCommit('first', '1');
  await readThenCommit('second', '3');
  await emulator.crash();
  expect(await story(emulator)).toEqual(['first 0-0 succeeded', 'first 1-2 left', 'second 1-2 succeeded']);
});

test('`failures` keeps no success, and `off` keeps nothing', async ({ headway }) => {
  const emulator = await crashableEmulator(headway, { settings: { delivery_log_mode: 'failures' } });
  await emulator.rest().put('a', 'b');
  const reader = await emulator.rest().join('reader');
  await reader.read(1);
  await reader.read(1);
  await emulator.advanceSec(31);
  expect(await story(emulator)).toEqual(['reader 1-1 timed-out']);

  await emulator.patch({ delivery_log_mode: 'off' });
  expect(await (await emulator.rest().join('reader')).read()).toEqual(['b']);
  expect(await story(emulator)).toEqual([]);
});
