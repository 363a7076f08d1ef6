// What REST adds to OCI's API for a stream's own settings.
import { expect, test } from 'vitest';
import { emulatorWithSdk } from './support/emulator.ts';
import { base64 } from './support/sdk.ts';

test('a put that is repeated with its Idempotency-Key is stored once', async () => {
  const { emulator, oci } = await emulatorWithSdk();
  const stream = await oci.stream();
  const put = (text) =>
    fetch(`${emulator.endpoint}/20180418/streams/${stream.id}/messages`, {
      method: 'POST',
      headers: { 'Idempotency-Key': 'once' },
      body: JSON.stringify({ messages: [{ value: base64(text) }] }),
    });

  emulator.faults.add({ kind: 'lose-reply', count: 1 });
  await expect(put('a')).rejects.toThrow();
  expect(await (await put('a')).json()).toMatchObject({ failures: 0, entries: [{ offset: 0 }] });
  expect((await put('another body')).status).toBe(409);
  expect(await (await stream.cursor()).read()).toEqual(['a']);
});

test("the delivery log says what became of each of a group's batches", async () => {
  const { emulator, oci } = await emulatorWithSdk();
  const stream = await oci.stream({ partitions: 2 });
  const url = `${emulator.endpoint}/_emulator/streams/${stream.id}`;
  await fetch(`${url}/settings`, { method: 'PATCH', body: JSON.stringify({ delivery_log_mode: 'all' }) });
  await stream.put('a', 'b');

  await (await stream.join('silent')).read();
  const second = await stream.join('second');
  await emulator.clock.advance(20_000);
  await second.read();
  await emulator.clock.advance(10_000);
  await second.read();
  await second.commit();

  const attempts = await (await fetch(`${url}/deliveries`)).json();
  expect(attempts.toSorted((a, b) => a.id - b.id)).toMatchObject([
    { member: 'silent', partition: 0, outcome: 'failed', reason: 'timed-out' },
    { member: 'silent', partition: 1, outcome: 'failed', reason: 'lost-partition' },
    { member: 'second', partition: 1, outcome: 'succeeded' },
    { member: 'second', partition: 0, outcome: 'succeeded' },
  ]);
});
