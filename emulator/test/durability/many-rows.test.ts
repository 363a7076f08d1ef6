import { expect, test, vi } from 'vitest';
import { parseStreamSpec } from '../../src/streams/index.ts';
import { FakeDisk } from '../log/support/fake-disk.ts';
import { keyed } from '../support/service.ts';
import { serviceOn } from './failures.ts';

const HOUR_MS = 3_600_000;

async function withHeads(count: number, keyLength: number) {
  const disk = new FakeDisk();
  const { service } = await serviceOn(disk);
  const { id } = await service.ensureStream(parseStreamSpec('events:2'));
  await service.settings.patch(id, { empty_compaction_head_ttl: 7200 });
  const keys = Array.from({ length: count }, (_, index) => `${index}`.padEnd(keyLength, '.'));
  const messages = keys.map((key) => keyed(key, 'value'));
  await service.puts.load(service.streams.active(id), messages);
  async function listed() {
    const heads = [];
    for (let page = ''; page !== undefined; ) {
      const next = await service.heads.list(service.streams.active(id), { limit: 1000, page });
      heads.push(...next.heads);
      page = next.nextPage;
    }
    return heads;
  }
  return { disk, service, id, keys, listed };
}

test.each([
  [6000, 10],
  [30, 30_000],
])(
  '%i heads with keys of %i bytes are made, emptied and dropped in small writes',
  async (count, keyLength) => {
    const { disk, service, keys, listed } = await withHeads(count, keyLength);
    const write = vi.spyOn(disk, 'write');
    await service.advanceClock(25 * HOUR_MS);
    const heads = await listed();
    expect(heads.map(({ key }) => String(key))).toEqual(keys.sort());
    expect(heads.filter(({ message }) => message)).toEqual([]);
    await service.advanceClock(2 * HOUR_MS);
    expect(await listed()).toEqual([]);
    const sizes = write.mock.calls.map(([, , buffers]) => Buffer.concat(buffers).length);
    expect(Math.max(...sizes)).toBeLessThan(600_000);
  },
);

test('heads that come after a listing are in the next one, in order', async () => {
  const { service, id, listed } = await withHeads(3, 1);
  await listed();
  await service.puts.put(service.streams.active(id), [keyed('11', 'new'), keyed('0', 'again')]);
  expect((await listed()).map(({ key, message }) => `${key} ${message.value}`)).toEqual([
    '0 again',
    '1 value',
    '11 new',
    '2 value',
  ]);
});

test("a deleted stream's rows leave memory, and looking for them makes no table", async () => {
  const { service, id } = await withHeads(3, 1);
  const stream = service.streams.active(id);
  await service.groups.commit(stream, 'readers', [{ partition: 0, nextOffset: 1 }], 'kafka');
  await service.advanceClock(1);
  const tableNames = async () => {
    const names = [];
    for (const name of ['groups', 'extensions'])
      await service.ledgers[name].forgetTables((it) => !names.push(it));
    return names;
  };
  expect(await tableNames()).toHaveLength(4);
  await service.streams.delete(id);
  await service.advanceClock(1);
  expect(service.groups.namesOn(stream)).toEqual([]);
  expect(await tableNames()).toEqual([]);
});
