import { describe, expect, test } from 'vitest';
import { emulatorWithSdk } from './support/emulator.ts';
import { base64, expectRefusal, MEGABYTE } from './support/sdk.ts';

async function flood(count, call) {
  const results = await Promise.allSettled(Array.from({ length: count }, call));
  const refusals = results
    .filter(({ reason }) => reason)
    .map(({ reason }) => `${reason.statusCode} ${reason.serviceCode}`);
  return { served: count - refusals.length, refusals: [...new Set(refusals)] };
}

const calls = {
  'a get of a group': ({ reader }) => reader.get(),
  'a get of a partition': ({ partitionReader }) => partitionReader.get(),
  'a commit': ({ reader }) => reader.commit(),
  'a heartbeat': ({ reader }) => reader.heartbeat(),
  'a new cursor': ({ stream }) => stream.cursor(),
  'a look at a group': ({ stream }) => stream.reservations(),
};

async function readers(options) {
  const { emulator, oci } = await emulatorWithSdk(options);
  const stream = await oci.stream();
  const world = {
    emulator,
    oci,
    stream,
    reader: await stream.join('one'),
    partitionReader: await stream.cursor(),
  };
  await emulator.clock.advance(2000);
  return world;
}

describe('the oci profile', () => {
  test.each(Object.keys(calls))('throttles %s after a burst of ten, to five a second', async (name) => {
    const world = await readers();
    const refusals = ['429 TooManyRequests'];
    expect(await flood(11, () => calls[name](world))).toEqual({ served: 10, refusals });
    await world.emulator.clock.advance(1000);
    expect(await flood(6, () => calls[name](world))).toEqual({ served: 5, refusals });
  });

  test('lets a hundred admin calls through, then throttles', async () => {
    const { oci } = await emulatorWithSdk();
    const list = () => oci.admin.listStreams({ compartmentId: oci.compartmentId });
    expect(await flood(101, list)).toEqual({ served: 100, refusals: ['429 TooManyRequests'] });
  });

  test("does not count one group's gets against another", async () => {
    const { stream, reader } = await readers();
    const other = await stream.join('one', { groupName: 'other' });
    await flood(10, () => reader.get());
    expect((await flood(10, () => other.get())).served).toBe(10);
  });

  test('fails only the entries of a partition that is written too fast', async () => {
    const { emulator, oci } = await emulatorWithSdk();
    const stream = await oci.stream({ partitions: 2 });
    const { entries } = await stream.putEntries(
      [...'abcdefgh'].map((key) => ({ key: base64(key), value: '' })),
    );
    const [hot, cold] = ['0', '1'].map((index) =>
      base64('abcdefgh'[entries.findIndex((each) => each.partition === index)]),
    );
    await emulator.clock.advance(2000);
    for (let n = 0; n < 2; n++) await stream.putBulk({ key: hot, value: base64('x'.repeat(999_999)) });

    expect(await stream.putEntries([hot, cold].map((key) => ({ key, value: base64('late') })))).toEqual({
      failures: 1,
      entries: [
        { error: '429', errorMessage: expect.any(String) },
        expect.objectContaining({ partition: '1' }),
      ],
    });
    const { items } = await (await stream.join('one')).get();
    expect(items.filter(({ value }) => value === base64('late'))).toMatchObject([{ partition: '1' }]);
  });

  test('takes a message of exactly 1 MiB', async () => {
    const stream = await (await emulatorWithSdk()).oci.stream();
    const text = 'x'.repeat(1024 * 1024);
    await stream.putBulk({ value: base64(text) });
    expect(await (await stream.cursor()).read()).toEqual([text]);
  });

  test('allows 50 groups on a stream', async () => {
    const stream = await (await emulatorWithSdk()).oci.stream();
    for (let n = 0; n < 50; n++) await stream.join('one', { groupName: `group-${n}` });
    await expectRefusal(stream.join('one', { groupName: 'one-too-many' }), 400, 'LimitExceeded');
  });

  test('allows 50 partitions in all, and frees those of a deleted stream', async () => {
    const { oci } = await emulatorWithSdk();
    const large = await oci.create('Stream', { partitions: 50 });
    await expectRefusal(oci.create('Stream'), 400, 'LimitExceeded');
    await large.delete();
    expect((await oci.create('Stream')).created.partitions).toBe(1);
  });
});

describe('the open profile', () => {
  test('throttles nothing', async () => {
    const { stream, reader } = await readers({ profile: 'open' });
    expect((await flood(11, () => reader.get())).served).toBe(11);
    for (let n = 0; n < 3; n++) expect((await stream.putBulk({ value: MEGABYTE })).status).toBe(200);
  });

  test('lets a group read more partitions than one cursor can name', async () => {
    const stream = await (await emulatorWithSdk({ profile: 'open' })).oci.stream({ partitions: 401 });
    await stream.put(...'x'.repeat(401));
    const reader = await stream.join('one');
    const batches = [await reader.read(), await reader.read(), await reader.read()];
    expect(batches.map(({ length }) => length)).toEqual([400, 1, 0]);
  });
});

test.for([
  ['a line feed', { value: base64('x'.repeat(60)).replace(/.{76}/, '$&\n') }],
  ['a line feed at its end', { value: `${base64('x')}\n` }],
  ['CRLF in the key', { key: `${base64('k')}\r\n`, value: base64('x') }],
])('base64 with %s fails the whole put under oci, and is read under open', async ([, wrapped]) => {
  const messages = [{ value: base64('good') }, wrapped];
  const strict = await (await emulatorWithSdk()).oci.stream();
  await expectRefusal(strict.putEntries(messages), 400, 'InvalidParameter', 'Unable to parse JSON body');
  expect(await (await strict.cursor()).read()).toEqual([]);
  const lenient = await (await emulatorWithSdk({ profile: 'open' })).oci.stream();
  await lenient.putEntries(messages);
  expect(await (await lenient.cursor()).read()).toEqual(['good', expect.stringMatching(/^x+$/)]);
});
