import { expect, test } from 'vitest';
import { controlForTest } from './support/control.ts';

async function scrape({ call }) {
  const { body } = await call('GET', '/metrics');
  const samples = [...body.matchAll(/^headway_emulator_(\w+)(?:\{.*})? (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
}

test('metrics count traffic, lag and throttling', async () => {
  const emulator = await controlForTest();
  await emulator.put(['k', 'one'], ['k', 'two']);
  await (await emulator.readAs('a "quoted" group', 'member')).commit();
  await emulator.put(['k', 'six']);
  await emulator.control('POST', 'faults', { kind: 'throttle', count: 1 });
  await emulator.rest('POST', 'messages', { messages: [{ value: 'aGk=' }] });

  expect(await scrape(emulator)).toMatchObject({
    written_messages_total: 3,
    written_bytes_total: 12,
    read_bytes_total: 8,
    end_offset: 3,
    group_members: 1,
    group_committed_offset: 2,
    group_lag: 1,
    throttles_total: 1,
  });
  expect((await emulator.call('GET', '/metrics')).body).toContain('group="a \\"quoted\\" group"');
});

test('messages that retention has dropped are no lag', async () => {
  const emulator = await controlForTest();
  await emulator.onStream('PATCH', 'settings', { retention_ttl: 60 });
  await emulator.put(['k', 'one']);
  await emulator.readAs('group', 'member');
  expect((await scrape(emulator)).group_lag).toBe(1);
  await emulator.control('POST', 'clock', { advanceMs: 60_000 });
  expect((await scrape(emulator)).group_lag).toBe(0);
});

test('a deleted stream leaves no series', async () => {
  const emulator = await controlForTest();
  expect(await scrape(emulator)).toHaveProperty('end_offset');
  await emulator.control('DELETE', `streams/${emulator.stream.id}`);
  expect(await scrape(emulator)).not.toHaveProperty('end_offset');
});
