import { expect } from 'vitest';
import { test } from '../../../testing/headway.ts';
import { crashableEmulator } from './crashable.ts';

async function storedCount(emulator) {
  const partitions = await (await emulator.admin()).fetchTopicOffsets('events');
  return partitions.reduce((sum, { high }) => sum + Number(high), 0);
}

test('a repeated put returns the first result until its key expires', async ({ headway }) => {
  const emulator = await crashableEmulator(headway, {
    partitions: 2,
    settings: { idempotency_key_ttl: 600 },
  });
  const put = () => emulator.putOnce('order-1', ['a', 'b', 'c']);
  const [first, twin] = await Promise.all([put(), put()]);
  expect(first.body).toMatchObject({ failures: 0, entries: { length: 3 } });
  expect(twin.body).toEqual(first.body);

  await emulator.crash();
  expect((await put()).body).toEqual(first.body);
  expect((await emulator.putOnce('order-1', ['other'])).status).toBe(409);
  expect(await storedCount(emulator)).toBe(3);

  await emulator.advanceSec(600);
  await put();
  expect(await storedCount(emulator)).toBe(6);
});

// Whatever moment each kill hits, the count must hold. The fake disk's sweep covers every moment in turn.
test('puts that are cut off by kill -9 and retried are stored once', async ({ headway }) => {
  const emulator = await crashableEmulator(headway, { partitions: 4 });
  const values = ['a', 'b', 'c', 'd'];
  let sent = 0;
  for (let crashes = 0; crashes < 2; crashes++) {
    const cutOff = [];
    const writers = Array.from({ length: 8 }, async () => {
      let key = '';
      do key = `put-${sent++}`;
      while (await emulator.putOnce(key, values).catch(() => false));
      cutOff.push(key);
    });
    const enough = sent + 30;
    await expect.poll(() => sent, { interval: 1, timeout: 30_000 }).toBeGreaterThan(enough);
    await emulator.crash();
    await Promise.all(writers);
    for (const key of cutOff) expect((await emulator.putOnce(key, values)).body.failures).toBe(0);
  }
  expect(await storedCount(emulator)).toBe(sent * values.length);
});
