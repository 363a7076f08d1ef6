import { readdir } from 'node:fs/promises';
import { expect } from 'vitest';
import { test } from '../../../testing/headway.ts';
import { expectRefusal } from '../rest/support/sdk.ts';
import { crashableEmulator } from './crashable.ts';

const DAY_SEC = 86_400;

test('the defaults are OCI’s, and a bad value names its field and changes nothing', async ({ headway }) => {
  const emulator = await crashableEmulator(headway);
  const ociView = await emulator.oci().resource('Stream', emulator.id).get();
  const defaults = {
    stream_id: emulator.id,
    system_id: ociView.streamPoolId,
    stream: 'events',
    partition_size: 1_000_000,
    retention_ttl: DAY_SEC,
    allow_drop_past_committed: true,
    idempotency_key_ttl: DAY_SEC,
    empty_compaction_head_ttl: null,
    delivery_log_mode: 'off',
  };
  expect(await emulator.get('settings')).toEqual(defaults);

  await emulator.produce('taken', [{ value: 'x' }]);
  const mistakes = [
    ['stream_id', 'other'],
    ['system_id', 'other'],
    ['stream', '../up'],
    ['stream', 'taken'],
    ['partition_size', 1],
    ['retention_ttl', -1],
    ['allow_drop_past_committed', 'no'],
    ['idempotency_key_ttl', null],
    ['empty_compaction_head_ttl', '5'],
    ['delivery_log_mode', 'some'],
    ['retention', 5],
  ];
  for (const [field, value] of mistakes) {
    const reply = await emulator.patch({ retention_ttl: 5, [field]: value });
    expect(reply).toMatchObject({ status: 400, body: { message: expect.stringContaining(field) } });
  }
  expect(await emulator.get('settings')).toEqual(defaults);

  const changed = { ...defaults, retention_ttl: 0, delivery_log_mode: 'all', empty_compaction_head_ttl: 9 };
  expect(await emulator.patch(changed)).toMatchObject({ status: 200, body: changed });
  expect(await emulator.oci().resource('Stream', emulator.id).get()).toEqual(ociView);
});

test('a rename keeps messages, groups and cursors, and frees the old name', async ({ headway }) => {
  const emulator = await crashableEmulator(headway);
  await emulator.rest().put('a', 'b');
  const reader = await emulator.rest().join('reader');
  await reader.read(1);
  await reader.commit();

  await emulator.patch({ stream: 'renamed' });
  expect((await reader.get()).items).toMatchObject([{ stream: 'renamed', offset: 1 }]);
  await emulator.produce('events', [{ value: 'in a new stream' }]);
  await emulator.crash();

  await emulator.produce('renamed', [{ value: 'c' }]);
  expect(await (await emulator.rest().cursor()).read()).toEqual(['a', 'b', 'c']);
  const offsets = await (await emulator.admin()).fetchOffsets({ groupId: 'group', topics: ['renamed'] });
  expect(offsets).toMatchObject([{ partitions: [{ offset: '1' }] }]);
});

test('partition_size bounds a segment, splits no batch, and is set only while empty', async ({
  headway,
  folder,
}) => {
  const emulator = await crashableEmulator(headway, { settings: { partition_size: 2 } });
  await emulator.crash();
  for (const values of [['a'], ['b'], ['c'], ['d', 'e', 'f'], ['g']]) await emulator.rest().put(...values);

  const files = await readdir(folder, { recursive: true });
  const firstOffsets = files.flatMap((name) => /-0\/0*(\d+)\.segment$/.exec(name)?.[1] ?? []);
  expect(firstOffsets.sort()).toEqual(['0', '2', '3', '6']);
  expect((await (await emulator.rest().cursor()).read()).join('')).toBe('abcdefg');
  expect((await emulator.patch({ partition_size: 10 })).body.message).toContain('partition_size');
  await emulator.advanceSec(DAY_SEC);
  expect((await emulator.patch({ partition_size: 10 })).status).toBe(200);
});

test('retention_ttl sets the age at which messages go, and 0 keeps them', async ({ headway }) => {
  const emulator = await crashableEmulator(headway, { settings: { retention_ttl: 600 } });
  await emulator.rest().put('brief');
  await emulator.crash();
  await emulator.advanceSec(600);
  await emulator.rest().put('lasting');
  await emulator.patch({ retention_ttl: 0 });
  await emulator.crash();
  await emulator.advanceSec(1000 * DAY_SEC);

  expect(await (await emulator.rest().cursor()).read()).toEqual(['lasting']);
  expect(await (await emulator.admin()).fetchTopicOffsets('events')).toMatchObject([{ low: '1', high: '2' }]);
});

test('retention can wait for the slowest group, which then never expires', async ({ headway }) => {
  const emulator = await crashableEmulator(headway, { settings: { allow_drop_past_committed: false } });
  for (const value of ['a', 'b', 'c', 'd']) await emulator.rest().put(value);
  const slow = await emulator.rest().join('slow');
  await slow.read(1);
  await slow.commit();
  const admin = await emulator.admin();
  await admin.setOffsets({ groupId: 'fast', topic: 'events', partitions: [{ partition: 0, offset: '3' }] });
  await emulator.crash();
  await emulator.advanceSec(30 * DAY_SEC);

  expect(await (await emulator.rest().cursor()).read()).toEqual(['b', 'c', 'd']);
  const resumed = await emulator.rest().join('slow');
  expect(await resumed.read()).toEqual(['b', 'c', 'd']);
  await resumed.commit();
  expect(await (await emulator.rest().cursor()).read()).toEqual(['d']);

  await emulator.patch({ allow_drop_past_committed: true });
  expect(await (await emulator.rest().cursor()).read()).toEqual([]);
  await expectRefusal(emulator.rest().committed('fast'), 404, 'NotAuthorizedOrNotFound');
});
