import { expect, test } from 'vitest';
import { controlForTest } from './support/control.ts';

const DAY_MS = 24 * 3_600_000;
const MESSAGE = { messages: [{ value: 'aGk=' }] };

test('moving the clock replies once retention has been applied', async () => {
  const { control, put } = await controlForTest();
  await put(['k', 'v']);
  const { body: clock } = await control('POST', 'clock', { advanceMs: DAY_MS });
  expect(clock.offsetMs).toBe(DAY_MS);
  expect(Date.parse(clock.now)).toBeGreaterThan(Date.now() + DAY_MS / 2);
  const { pools } = (await control('GET', 'overview')).body;
  expect(pools.flatMap((pool) => pool.streams)[0].partitions).toMatchObject([
    { startOffset: 1, endOffset: 1 },
  ]);
});

test.each([{ advanceMs: -1 }, { advanceMs: 0.5 }, { advanceMs: '5' }, { advancems: 5 }, {}])(
  'the clock refuses %j, and names the field',
  async (body) => {
    const { control } = await controlForTest();
    expect(await control('POST', 'clock', body)).toMatchObject({
      status: 400,
      body: { message: expect.stringContaining('advanceMs') },
    });
    expect((await control('GET', 'clock')).body.offsetMs).toBe(0);
  },
);

test('a fault holds until it is removed, and control routes neither meet it nor use it up', async () => {
  const { control, rest, onStream } = await controlForTest();
  const { body: fault } = await control('POST', 'faults', { kind: 'error', status: 502 });
  expect((await rest('POST', 'messages', MESSAGE)).status).toBe(502);
  expect((await onStream('POST', 'browse')).status).toBe(200);
  expect((await control('GET', 'faults')).body).toMatchObject([{ id: fault.id, timesFired: 1 }]);

  expect((await control('DELETE', `faults/${fault.id}`)).status).toBe(204);
  expect((await rest('POST', 'messages', MESSAGE)).status).toBe(200);
  expect((await control('DELETE', `faults/${fault.id}`)).status).toBe(404);
});

test('a bad fault is refused by its field, and all can be cleared at once', async () => {
  const { control } = await controlForTest();
  expect((await control('POST', 'faults', { kind: 'latency' })).body.message).toContain('delayMs');
  expect((await control('POST', 'faults')).status).toBe(400);
  await control('POST', 'faults', { kind: 'throttle' });
  await control('POST', 'faults', { kind: 'disconnect' });
  expect((await control('GET', 'faults')).body).toHaveLength(2);
  await control('DELETE', 'faults');
  expect((await control('GET', 'faults')).body).toEqual([]);
});

test('a reset empties the emulator, and sets its clock back', async () => {
  const { control, onStream, put } = await controlForTest();
  await control('POST', 'clock', { advanceMs: 5000 });
  await put(['k', 'v']);
  await control('POST', 'faults', { kind: 'throttle' });
  expect(await control('POST', 'reset')).toMatchObject({ status: 200, body: { offsetMs: 0 } });
  expect((await control('GET', 'faults')).body).toEqual([]);
  expect((await onStream('POST', 'browse')).body.rows).toEqual([]);
});
