import { expect, test } from 'vitest';
import { emulatorWithSdk } from './support/emulator.ts';
import { expectRefusal } from './support/sdk.ts';

const PATIENTLY = { timeout: 30_000 };

async function streamWith(fault, options) {
  const { emulator, oci } = await emulatorWithSdk(options);
  const stream = await oci.stream();
  emulator.faults.add({ stream: stream.id, ...fault });
  return { emulator, oci, stream, stored: async () => (await stream.cursor()).read() };
}

/** A network error has no status. */
const expectNoReply = (call) => expect(call).rejects.not.toHaveProperty('statusCode');

test('latency holds back one call while later ones are served', async () => {
  const fault = { kind: 'latency', operation: 'put', delayMs: 600_000, count: 1 };
  const { emulator, stream, stored } = await streamWith(fault);
  const slow = expectNoReply(stream.put('slow'));
  await expect.poll(() => emulator.faults.list(), PATIENTLY).toEqual([]);
  await stream.put('quick');
  expect(await stored()).toEqual(['quick']);
  await emulator.close();
  await slow;
});

test('a delayed call is served in the end', async () => {
  const { stream, stored } = await streamWith({ kind: 'latency', delayMs: 20 });
  await stream.put('late');
  expect(await stored()).toEqual(['late']);
});

test('a chosen error answers only its operation and stream, for its count', async () => {
  const fault = { kind: 'error', operation: 'put', status: 502, code: 'Chosen', message: 'Mine', count: 1 };
  const { oci, stream, stored } = await streamWith(fault);
  expect((await (await oci.stream()).put('elsewhere')).failures).toBe(0);
  expect(await stored()).toEqual([]);
  await expectRefusal(stream.put('refused'), 502, 'Chosen', 'Mine');
  await stream.put('served');
  expect(await stored()).toEqual(['served']);
});

test('throttling lasts for its time', async () => {
  const { emulator, stream } = await streamWith({ kind: 'throttle', durationMs: 600_000 });
  await expectRefusal(stream.put('a'), 429, 'TooManyRequests');
  await expectRefusal(stream.get(), 429, 'TooManyRequests');
  await emulator.clock.advance(600_000);
  expect((await stream.put('a')).failures).toBe(0);
});

test("the SDK's own retry gets past a throttle", async () => {
  const { emulator, stored } = await streamWith(
    { kind: 'throttle', operation: 'get', count: 1 },
    { retries: true },
  );
  expect(await stored()).toEqual([]);
  expect(emulator.faults.list()).toEqual([]);
});

test('a closed connection stores nothing', async () => {
  const { stream, stored } = await streamWith({ kind: 'disconnect', operation: 'put', count: 1 });
  await expectNoReply(stream.put('lost'));
  expect(await stored()).toEqual([]);
});

test('periodic closing spares a connection until it is old enough', async () => {
  const { emulator, stream } = await streamWith({ kind: 'disconnect', operation: 'put', everyMs: 600_000 });
  for (let period = 0; period < 2; period++) {
    // The SDK keeps a few connections, each of which is closed once.
    await expect.poll(async () => (await stream.put('young')).failures, PATIENTLY).toBe(0);
    await emulator.clock.advance(600_000);
    await expectNoReply(stream.put('old'));
  }
});

test('a write whose reply is lost is stored, so a retry doubles it', async () => {
  const { stream, stored } = await streamWith({ kind: 'lose-reply', count: 1 });
  await expectNoReply(stream.put('a'));
  await stream.put('a');
  expect(await stored()).toEqual(['a', 'a']);
});

test('a dropped commit is acknowledged, and its messages come again', async () => {
  const { stream } = await streamWith({ kind: 'drop-commit', count: 1 });
  await stream.put('a');
  const reader = await stream.join('one', { commitOnGet: false });
  await reader.read();
  await reader.commit();
  expect(await stream.committed()).toEqual([-1]);
  expect(await (await stream.join('one')).read()).toEqual(['a']);
});

test('cursors and groups read across gaps in the offsets', async () => {
  const { stream } = await streamWith({ kind: 'offset-gap', size: 5 });
  const offsets = [(await stream.put('a')).entries[0].offset, (await stream.put('b')).entries[0].offset];
  expect(offsets).toEqual([5, 11]);
  expect(await (await stream.cursor('AFTER_OFFSET', { offset: 5 })).read()).toEqual(['b']);
  const reader = await stream.join('one');
  expect([await reader.read(1), await reader.read(1), await reader.read(1)]).toEqual([['a'], ['b'], []]);
  expect(await stream.committed()).toEqual([11]);
});
