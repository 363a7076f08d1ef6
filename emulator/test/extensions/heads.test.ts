import { expect } from 'vitest';
import { test } from '../../../testing/headway.ts';
import { base64 } from '../rest/support/sdk.ts';
import { crashableEmulator } from './crashable.ts';

const keysOf = (heads) => heads.map(({ key }) => atob(key));

test('a head follows its key over both protocols, and heads are listed in pages', async ({ headway }) => {
  const emulator = await crashableEmulator(headway, { partitions: 3 });
  await emulator.produce(
    'events',
    ['c', 'a/1', 'b', null].map((key) => ({ key, value: 'first' })),
  );
  expect((await emulator.get('heads')).message).toContain('empty_compaction_head_ttl');

  await emulator.patch({ empty_compaction_head_ttl: 600 });
  await emulator.rest().putEntries([{ key: base64('a/1'), value: base64('second') }]);
  await emulator.crash();
  expect(await emulator.get('heads/a%2F1')).toMatchObject({ message: { value: base64('second') } });
  expect(await emulator.get('heads/b')).toMatchObject({ message: { value: base64('first') } });

  const page = await emulator.call('GET', `/_emulator/streams/${emulator.id}/heads?limit=2`);
  expect(keysOf(page.body)).toEqual(['a/1', 'b']);
  expect(keysOf(await emulator.get(`heads?page=${page.headers.get('opc-next-page')}`))).toEqual(['c']);
});

test('a null value or expiry empties a head, and only an empty one is dropped', async ({ headway }) => {
  const settings = { empty_compaction_head_ttl: 600, retention_ttl: 6000 };
  const emulator = await crashableEmulator(headway, { settings });
  await emulator.produce('events', [
    { key: 'kept', value: 'v' },
    { key: 'deleted', value: 'v' },
    { key: 'deleted', value: null },
  ]);
  await emulator.advanceSec(300);
  await emulator.crash();
  expect(await emulator.get('heads')).toMatchObject([{ message: null }, { message: { offset: 0 } }]);

  await emulator.advanceSec(300);
  expect(keysOf(await emulator.get('heads'))).toEqual(['kept']);
  await emulator.advanceSec(5400 + 300);
  await emulator.crash();
  expect(await emulator.get('heads/kept')).toMatchObject({ message: null });
  await emulator.advanceSec(300);
  expect(await emulator.get('heads/kept')).toMatchObject({ code: 'NotAuthorizedOrNotFound' });
});
