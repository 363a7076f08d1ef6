import { expect, test, vi } from 'vitest';
import { StorageError } from '../../src/log/index.ts';
import { isActive, parseStreamSpec, type Service } from '../../src/streams/index.ts';
import { FakeDisk } from '../log/support/fake-disk.ts';
import { atEveryCall, FAILURES, serviceOn, succeeds } from './failures.ts';

// Hundreds of trials to a test.
vi.setConfig({ testTimeout: 300_000 });

const HOUR_MS = 3_600_000;
const EVERYTHING = { limit: 1000, maxBytes: 1e6 };

const messagesOf = (name: string) =>
  [0, 1, 2].map((n) => ({ key: null, value: Buffer.from(`${name}/${n}`) }));
const activeNamed = (service: Service, name: string) =>
  service.streams.all().find((it) => isActive(it) && it.name === name);

/** The messages that were acknowledged, as `readAll` would give them. */
async function put(service: Service, stream, name: string, options = {}) {
  const messages = messagesOf(name);
  const entries = await service.puts.put(stream, messages, options);
  return entries.flatMap((entry, index) =>
    'error' in entry ? [] : [`${entry.partition}:${entry.offset}:${messages[index].value}`],
  );
}

async function readAll(service: Service, stream) {
  const reads = service.partitions.of(stream).map(async (partition) => {
    const records = await partition.peek((await partition.bounds()).startOffset, EVERYTHING);
    return records.map(({ offset, value }) => `${partition.index}:${offset}:${value}`);
  });
  return (await Promise.all(reads)).flat();
}

/** A day in the life of two streams. It goes on past each failure, and notes all that a client was told. */
async function run(service: Service, told) {
  const stream = await service.ensureStream(parseStreamSpec('pool/events:2'));
  told.streamId = stream.id;
  const steps = [
    () => service.settings.patch(stream.id, { partition_size: 2, empty_compaction_head_ttl: 60 }),
    async () => told.expiring.push(...(await put(service, stream, 'old'))),
    () => service.advanceClock(20 * HOUR_MS),
    async () => {
      const puts = ['a', 'b'].map(async (name) => told.messages.push(...(await put(service, stream, name))));
      await Promise.all(puts.map(succeeds));
    },
    async () => {
      await service.groups.commit(stream, 'readers', [{ partition: 0, nextOffset: 1 }], 'kafka');
      told.commit = 1;
    },
    async () => {
      const doomed = await service.ensureStream(parseStreamSpec('pool/doomed:1'));
      await put(service, doomed, 'lost on purpose');
      await service.streams.delete(doomed.id);
      told.isDoomedDeleted = true;
    },
    // The first messages expire here.
    () => service.advanceClock(5 * HOUR_MS),
    async () => told.messages.push(...(await put(service, stream, 'once', { idempotencyKey: 'k' }))),
    async () => {
      await service.groups.commit(stream, 'readers', [{ partition: 0, nextOffset: 2 }], 'rest');
      told.commit = 2;
    },
    async () => {
      await service.settings.patch(stream.id, { stream: 'renamed' });
      told.isRenamed = true;
    },
  ];
  for (const step of steps) {
    await succeeds(step());
    const read = await readAll(service, stream).catch(
      (error) => expect(error).toBeInstanceOf(StorageError) && [],
    );
    told.messages.push(...read.filter((message) => !message.includes(':old/')));
  }
}

async function expectPromisesKept(service: Service, told) {
  const stream = service.streams.active(told.streamId);
  if (told.isRenamed) expect(stream.name).toBe('renamed');
  if (told.isDoomedDeleted) expect(activeNamed(service, 'doomed')).toBeUndefined();
  expect(service.groups.committed(stream, 'readers', 0)?.nextOffset ?? 0).toBeGreaterThanOrEqual(told.commit);
  const hasExpired = service.clock.offsetMs > 24 * HOUR_MS;
  expect(await readAll(service, stream)).toEqual(
    expect.arrayContaining([...told.messages, ...(hasExpired ? [] : told.expiring)]),
  );

  // The client retries its idempotent put, and sends another.
  const retried = await put(service, stream, 'once', { idempotencyKey: 'k' });
  await service.puts.put(stream, messagesOf('new'));
  const stored = await readAll(service, stream);
  expect(stored.filter((message) => message.includes(':once/')).sort()).toEqual(retried.sort());
  const everSeen = [...new Set([...stored, ...told.messages, ...told.expiring])];
  expect(new Set(everSeen.map((message) => message.split(':', 2).join())).size).toBe(everSeen.length);
}

test.each(Object.keys(FAILURES) as (keyof typeof FAILURES)[])(
  'when %s at any call, no acknowledged or seen message, commit or resource is lost, and no offset is reused',
  async (failure) => {
    const callCount = await atEveryCall(failure, async (disk) => {
      const told = { streamId: undefined, messages: [], expiring: [], commit: 0 };
      await succeeds(serviceOn(disk).then(({ service, close }) => run(service, told).finally(close)));
      const { service, close } = await serviceOn(disk.afterPowerCut());
      if (told.streamId) await expectPromisesKept(service, told);
      await close();
    });
    expect(callCount).toBeGreaterThan(150);
  },
);

test('a full disk refuses writes and serves reads, and service resumes when there is room', async () => {
  const disk = new FakeDisk();
  const { service, close } = await serviceOn(disk);
  const stream = await service.ensureStream(parseStreamSpec('pool/events:1'));
  await service.puts.put(stream, messagesOf('before'));
  const writes = [
    () => service.puts.put(stream, messagesOf('after')),
    () => service.groups.commit(stream, 'readers', [{ partition: 0, nextOffset: 1 }], 'rest'),
    () => service.ensureStream(parseStreamSpec('pool/more:1')),
  ];

  disk.capacityBytes = 0;
  for (const write of writes) await expect(write()).rejects.toThrow('no space left');
  expect(await readAll(service, stream)).toEqual(['0:0:before/0', '0:1:before/1', '0:2:before/2']);
  expect(activeNamed(service, 'more')).toBeUndefined();

  const startedWhileFull = await serviceOn(Object.assign(disk.afterKill(), { capacityBytes: 0 }));
  expect(await readAll(startedWhileFull.service, stream)).toHaveLength(3);
  await startedWhileFull.close();

  disk.capacityBytes = Infinity;
  for (const write of writes) await write();
  expect((await readAll(service, stream)).slice(2, 4)).toEqual(['0:2:before/2', '0:3:after/0']);
  await close();
});
