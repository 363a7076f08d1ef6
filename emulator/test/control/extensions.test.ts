import { expect, test } from 'vitest';
import { controlForTest } from './support/control.ts';

const text = (base64) => Buffer.from(base64, 'base64').toString();

async function withHeads(options = {}) {
  const emulator = await controlForTest(options);
  await emulator.onStream('PATCH', 'settings', { empty_compaction_head_ttl: 60 });
  return emulator;
}

test('settings are read, changed and listed, and a bad value changes nothing', async () => {
  const { control, onStream, stream } = await controlForTest();
  const { body: before } = await onStream('GET', 'settings');
  expect(before).toMatchObject({ stream_id: stream.id, stream: 'events', delivery_log_mode: 'off' });

  expect(await onStream('PATCH', 'settings', { stream: 'renamed', partition_size: 1 })).toMatchObject({
    status: 400,
    body: { message: expect.stringContaining('partition_size') },
  });
  expect((await control('GET', 'streams')).body).toEqual([before]);
  expect(await onStream('PATCH', 'settings', { stream: 'renamed' })).toMatchObject({
    status: 200,
    body: { ...before, stream: 'renamed' },
  });
  expect((await control('GET', 'streams/nothing/settings')).status).toBe(404);
});

test('a head shows its message as GetMessages does, and null once it is emptied', async () => {
  const { onStream, put, readAs } = await withHeads();
  await put(['k', 'old'], ['k', 'new']);
  const { messages } = await readAs('group', 'member');
  expect((await onStream('GET', 'heads/k')).body).toEqual({ key: messages[1].key, message: messages[1] });
  await put(['k', null]);
  expect((await onStream('GET', 'heads/k')).body).toMatchObject({
    message: null,
    emptySince: expect.any(String),
  });
  expect((await onStream('GET', 'heads/other')).status).toBe(404);
});

test('any text names a key in the path, up to the longest that OCI takes', async () => {
  const { onStream, put } = await withHeads();
  for (const key of ['a/b/', '/', '50% + ?#;', '%41', 'é'.repeat(128)]) {
    await put([key, `of ${key}`]);
    expect(text((await onStream('GET', `heads/${encodeURIComponent(key)}`)).body.message.value)).toBe(
      `of ${key}`,
    );
  }
});

test('a binary key is named in base64 or hex, and one too long for a URL in a body', async () => {
  const { onStream, put } = await withHeads({ profile: 'open' });
  const [binary, long] = [Buffer.from([0xff, 0xfe, 0]), Buffer.alloc(100_000, 7)];
  await put([binary, 'binary'], [long, 'long']);
  for (const path of ['%2F%2F4A?encoding=base64', '__4A?encoding=base64', 'fffe00?encoding=hex']) {
    expect(text((await onStream('GET', `heads/${path}`)).body.message.value)).toBe('binary');
  }
  expect((await onStream('GET', 'heads/fffe0?encoding=hex')).status).toBe(400);
  expect(text((await onStream('POST', 'head', { key: long.toString('base64') })).body.message.value)).toBe(
    'long',
  );
});

test('heads are listed in pages, each key once, however long the keys are', async () => {
  const { onStream, put } = await withHeads({ profile: 'open' });
  const keys = ['a', 'ab', 'abc', 'b', 'c'.repeat(50_000), 'd', 'e'];
  await put(...keys.map((key) => [key, 'v']));
  const pages = [];
  for (let page = ''; page !== null; ) {
    const { body, headers } = await onStream('GET', `heads?limit=2&page=${page}`);
    pages.push(body.map(({ key }) => text(key)));
    page = headers.get('opc-next-page');
  }
  expect(pages).toEqual([keys.slice(0, 2), keys.slice(2, 4), keys.slice(4, 6), keys.slice(6)]);
  for (const query of ['limit=0', 'limit=1001', 'limit=x', 'page=zz']) {
    expect((await onStream('GET', `heads?${query}`)).status).toBe(400);
  }
});

test('the delivery log says why offsets came twice, and is filtered', async () => {
  const { control, onStream, put, readAs } = await controlForTest();
  await onStream('PATCH', 'settings', { delivery_log_mode: 'all' });
  await put(['k', 'a'], ['k', 'b']);
  await readAs('billing', 'crashes');
  await control('POST', 'clock', { advanceMs: 60_000 });
  await (await readAs('billing', 'takes-over')).commit();
  await readAs('audit', 'reader');

  const members = async (query) =>
    (await onStream('GET', `deliveries?${query}`)).body.map(({ member }) => member);
  expect((await onStream('GET', 'deliveries?group=billing&partition=0&offset=1')).body).toMatchObject([
    {
      member: 'crashes',
      outcome: 'failed',
      reason: 'timed-out',
      explanation: expect.stringContaining('timed out'),
    },
    { member: 'takes-over', outcome: 'succeeded', firstOffset: 0, lastOffset: 1 },
  ]);
  expect(await members('outcome=pending')).toEqual(['reader']);
  expect(await members('limit=2')).toEqual(['takes-over', 'reader']);
  expect(await members('offset=2')).toEqual([]);
  expect(await members('partition=1')).toEqual([]);
  expect((await onStream('GET', 'deliveries?outcome=lost')).body.message).toContain('outcome');
});

test('a page of heads does not keep their batches in memory', async () => {
  const { service, stream, put } = await withHeads();
  await put(['first', '1'], [null, 'x'.repeat(500_000)], ['last', '2']);
  const { heads } = await service.heads.list(service.streams.active(stream.id), { limit: 10 });
  expect(heads.map(({ message }) => `${message.offset} ${message.value}`)).toEqual(['0 1', '2 2']);
  for (const { message } of heads) expect(message.value.buffer.byteLength).toBeLessThan(500_000);
});
