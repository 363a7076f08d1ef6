import { expect, test } from 'vitest';
import { metricsText } from '../../src/control/metrics.ts';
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

test('a group has its lag in every partition, also where it never committed', async () => {
  const { service, stream, put, call } = await controlForTest({ spec: 'pool/events:2' });
  await put(...Array.from({ length: 6 }, () => [null, 'in turn']));
  await service.groups.commit(stream, 'stopped', [{ partition: 0, nextOffset: 3 }], 'kafka');
  await service.groups.use(stream, 'new');

  expect(service.groups.progressOf(stream, 'stopped')).toEqual([
    { partition: 0, nextOffset: 3, endOffset: 3, lag: 0 },
    { partition: 1, nextOffset: undefined, endOffset: 3, lag: 3 },
  ]);
  const lags = (await call('GET', '/metrics')).body.matchAll(
    /group_lag\{.*partition="(\d)",group="(\w+)"} (\d)/g,
  );
  expect([...lags].map((match) => match.slice(1).join(' '))).toEqual([
    '0 stopped 0',
    '1 stopped 3',
    '0 new 3',
    '1 new 3',
  ]);
});

test('a stream that is deleted during a scrape does not spoil it', async () => {
  const { service, stream } = await controlForTest({ spec: 'pool/events:20', profile: 'open' });
  await Promise.all(Array.from({ length: 100 }, (_, group) => service.groups.use(stream, `${group}`)));
  const pieces = [];
  for await (const piece of metricsText(service)) {
    if (pieces.push(piece) === 1) await service.streams.delete(stream.id);
  }
  expect(pieces.length).toBeGreaterThan(1);
  expect(pieces.join('')).toMatch(/clock_offset_seconds 0\n$/);
});

test('a deleted stream leaves no series', async () => {
  const emulator = await controlForTest();
  expect(await scrape(emulator)).toHaveProperty('end_offset');
  await emulator.control('DELETE', `streams/${emulator.stream.id}`);
  expect(await scrape(emulator)).not.toHaveProperty('end_offset');
});
