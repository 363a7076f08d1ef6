import { readdir } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { encodeBatch } from '../../src/log/index.ts';
import { parseStreamSpec } from '../../src/streams/index.ts';
import { keyed, openTestService } from '../support/service.ts';

const DAY_MS = 24 * 3_600_000;

describe('streams', () => {
  test('a read or a write that a deletion overtakes is told so, and not that the disk failed', async () => {
    const { service, stream } = await openTestService();
    const partition = service.partitions.get(stream, 0);
    await service.streams.delete(stream.id);
    const calls = [
      () => partition.read(0, 1),
      () => partition.offsetAtTime(0),
      () => partition.append([encodeBatch([keyed('k', 'v')], 0)], {}),
    ];
    for (const call of calls) await expect(call()).rejects.toMatchObject({ kind: 'not-found' });
  });

  test('of two that race for one name, exactly one is made', async () => {
    const { service, stream } = await openTestService();
    const create = () => service.streams.create({ name: 'twin', partitions: 1, poolId: stream.poolId });
    const outcomes = await Promise.allSettled([create(), create()]);
    expect(outcomes.map(({ reason }) => reason?.kind)).toEqual([undefined, 'name-taken']);
  });

  test('a deleted one gives its partitions back to the quota', async () => {
    const { service, stream } = await openTestService({ spec: 'pool/big:50' });
    const create = () => service.streams.create({ name: 'one-more', partitions: 1, poolId: stream.poolId });
    await expect(create()).rejects.toMatchObject({ kind: 'over-quota' });
    await service.streams.delete(stream.id);
    expect((await create()).resource.name).toBe('one-more');
  });

  test('a deleted one leaves no file, and is forgotten after 90 days', async () => {
    const { service, stream, path } = await openTestService();
    const filesOfStream = async () =>
      (await readdir(path, { recursive: true })).filter((name) => name.includes(stream.uuid));
    await service.puts.put(stream, [keyed('k', 'v')]);
    expect(await filesOfStream()).not.toEqual([]);

    await service.streams.delete(stream.id);
    expect(await filesOfStream()).toEqual([]);
    await service.advanceClock(90 * DAY_MS - 1);
    expect(service.streams.get(stream.id).deletedAtMs).toBeDefined();
    await service.advanceClock(1);
    expect(() => service.streams.get(stream.id)).toThrow('not found');
  });

  test('a new one of the same name starts with no messages and no groups', async () => {
    const { service, stream } = await openTestService();
    await service.puts.put(stream, [keyed('k', 'v')]);
    await service.groups.commit(stream, 'readers', [{ partition: 0, nextOffset: 1 }], 'rest');
    await service.streams.delete(stream.id);

    const again = await service.ensureStream(parseStreamSpec('pool/events:1'));
    expect(again.id).not.toBe(stream.id);
    expect(service.partitions.get(again, 0).endOffset).toBe(0);
    expect(service.groups.namesOn(again)).toEqual([]);
  });

  test.each(['../escape', 'a/b', '..', '', 'x'.repeat(250)])('the name %j is refused', async (name) => {
    const { service, stream } = await openTestService();
    const creating = service.streams.create({ name, partitions: 1, poolId: stream.poolId });
    await expect(creating).rejects.toMatchObject({ kind: 'invalid' });
  });
});

test('resources, messages, commits and the clock survive a restart', async () => {
  const first = await openTestService({ spec: 'pool/events:2' });
  const [{ partition }] = await first.service.puts.put(first.stream, [keyed('k', 'v')]);
  await first.service.groups.commit(
    first.stream,
    'g',
    [{ partition, nextOffset: 1, metadata: 'm' }],
    'kafka',
  );
  await first.service.advanceClock(5000);
  const nowMs = first.service.clock.now();
  await first.close();

  const { service, stream } = await openTestService({ spec: 'pool/events:2', path: first.path });
  expect(stream).toEqual(first.stream);
  expect(await service.partitions.get(stream, partition).recordAt(0)).toMatchObject(keyed('k', 'v'));
  expect(service.groups.committed(stream, 'g', partition)).toEqual({ nextOffset: 1, metadata: 'm' });
  expect(service.clock.now()).toBe(nowMs);
});

describe('a stream given at the start', () => {
  test.each([
    ['pool/name:3', { pool: 'pool', name: 'name', partitions: 3 }],
    ['name', { pool: 'DefaultPool', name: 'name', partitions: 1 }],
  ])('is read from %s', (text, spec) => {
    expect(parseStreamSpec(text)).toEqual(spec);
  });

  test.each(['', 'a/b/c', 'pool/name:many', 'pool/:1'])('is not read from %j', (text) => {
    expect(() => parseStreamSpec(text)).toThrow('POOL/NAME:PARTITIONS');
  });

  test('is refused if it exists with another number of partitions', async () => {
    const { service } = await openTestService({ spec: 'pool/events:1' });
    await expect(service.ensureStream(parseStreamSpec('pool/events:2'))).rejects.toThrow('already exists');
  });
});
