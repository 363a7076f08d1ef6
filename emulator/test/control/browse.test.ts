import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { controlForTest } from './support/control.ts';

async function browseAll({ onStream }, query) {
  const rows = [];
  for (let step = { isFinished: false, reached: undefined }; !step.isFinished; ) {
    step = (await onStream('POST', 'browse', { ...query, from: step.reached })).body;
    rows.push(...step.rows);
  }
  return rows;
}

test('every message is met once and in order, either way, whatever the sizes and gaps', async () => {
  const emulator = await controlForTest({ spec: 'pool/events:3', profile: 'open' });
  const write = fc.record({
    count: fc.integer({ min: 1, max: 200 }),
    firstBytes: fc.constantFrom(1, 1, 100_000, 600_000),
    gap: fc.constantFrom(0, 0, 3, 1_000_000),
  });
  const history = fc.array(write, { minLength: 3, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(history, fc.integer({ min: 40, max: 500 }), async (writes, limit) => {
      await emulator.control('POST', 'reset');
      const stream = emulator.service.streams.active(emulator.stream.id);
      await emulator.onStream('PATCH', 'settings', { partition_size: 100 });
      const written = [];
      for (const { count, firstBytes, gap } of writes) {
        if (gap) emulator.service.faults.add({ kind: 'offset-gap', size: gap, count: 1 });
        const values = Array.from({ length: count }, (_, index) => Buffer.alloc(index ? 1 : firstBytes));
        written.push(
          ...(await emulator.service.puts.put(
            stream,
            values.map((value) => ({ key: null, value })),
          )),
        );
      }
      const byPartition = (rows) =>
        [0, 1, 2].map((index) =>
          rows.filter(({ partition }) => partition === index).map(({ offset }) => offset),
        );
      const newer = await browseAll(emulator, { direction: 'newer', limit });
      const older = (await browseAll(emulator, { direction: 'older', limit })).reverse();
      for (const rows of [newer, older]) {
        expect(byPartition(rows)).toEqual(byPartition(written));
        expect(rows.map(({ timestampMs }) => timestampMs)).toEqual(
          written.map(({ timestampMs }) => timestampMs),
        );
      }
    }),
    { seed: 1, numRuns: 4 },
  );
});

test('going back over a wide gap takes few reads, even from a large message', async () => {
  const emulator = await controlForTest();
  await emulator.put(['k', 'before']);
  emulator.service.faults.add({ kind: 'offset-gap', size: 1_000_000, count: 1 });
  await emulator.put(['k', Buffer.alloc(600_000)]);
  const read = vi.spyOn(emulator.service.partitions.get(emulator.stream, 0).log, 'read');
  expect(await browseAll(emulator, {})).toMatchObject([{ offset: 1_000_001 }, { offset: 0 }]);
  expect(read.mock.calls.length).toBeLessThan(1000);
});

test('a filter takes the whole key, or any part of the key or value in any case', async () => {
  const emulator = await controlForTest();
  await emulator.put(['bus', 'Café Royal'], ['bus-2', 'Bank'], [null, null], ['café', null]);
  const offsets = async (query) => (await browseAll(emulator, query)).map(({ offset }) => offset);
  expect(await offsets({ key: 'bus' })).toEqual([0]);
  expect(await offsets({ text: 'CAFÉ' })).toEqual([3, 0]);
  expect(await offsets({ key: 'bus-2', text: 'royal' })).toEqual([]);
  expect(await offsets({ text: '.*' })).toEqual([]);
});

test('a row shows the part of a long value that was searched for', async () => {
  const emulator = await controlForTest();
  await emulator.put([null, `${'hay '.repeat(1000)}Needle${' hay'.repeat(1000)}`]);
  const [{ value }] = await browseAll(emulator, { text: 'needle' });
  expect(value).toMatch(/^…(hay ){6}Needle.{0,400}$/);
});

test('browsing starts at a time, and leaves out what has expired', async () => {
  const emulator = await controlForTest();
  await emulator.put(['k', 'first']);
  const { body: clock } = await emulator.control('POST', 'clock', { advanceMs: 20 * 3_600_000 });
  await emulator.put(['k', 'second']);
  const { body } = await emulator.onStream('POST', 'browse', {
    direction: 'newer',
    fromTimeMs: Date.parse(clock.now),
  });
  expect(body.rows).toMatchObject([{ value: 'second' }]);

  await emulator.control('POST', 'clock', { advanceMs: 5 * 3_600_000 });
  expect(await browseAll(emulator, {})).toMatchObject([{ value: 'second' }]);
  expect((await emulator.onStream('GET', 'messages/0/0')).body.message).toContain('retention');
});

test('looking moves no group, uses up no rate and counts as no traffic', async () => {
  const { onStream, control, put, readAs } = await controlForTest();
  await put(['k', 'v']);
  await readAs('group', 'member');
  const figures = async () => (await control('GET', 'overview')).body.pools;
  const before = await figures();
  for (let looks = 0; looks < 30; looks++) {
    expect((await onStream('POST', 'browse')).body.rows).toHaveLength(1);
    expect((await onStream('GET', 'messages/0/0')).body.value).toBe('dg==');
  }
  expect(await figures()).toEqual(before);
});

test('a stream of very many partitions is browsed one at a time', async () => {
  const { onStream } = await controlForTest({ spec: 'wide:257', profile: 'open' });
  expect((await onStream('POST', 'browse')).body.message).toContain('choose one');
  expect((await onStream('POST', 'browse', { partition: 256 })).status).toBe(200);
  expect((await onStream('POST', 'browse', { partition: 257 })).status).toBe(404);
});
