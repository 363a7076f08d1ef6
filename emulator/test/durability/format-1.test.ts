// fixtures/format-1 was written by `headway emulator`, through kcat, KafkaJS and Oracle's SDK. It was stopped,
// started again and killed, so its last message lies beyond the checkpoint. Its certificates were taken out.
// Never make it again: it stands for the folders that users already have.

import { cp } from 'node:fs/promises';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../../testing/folder.ts';
import { realDisk } from '../../src/log/index.ts';
import { openService } from '../../src/streams/index.ts';
import { openFolder } from '../log/support/logs.ts';

const EVERYTHING = { limit: 100, maxBytes: 1e6 };

async function openFixture() {
  const path = temporaryFolder();
  await cp(new URL('../fixtures/format-1', import.meta.url), path, { recursive: true });
  const { folder, warnings } = await openFolder(realDisk, path);
  const logger = pino({ level: 'silent' });
  const service = await openService({
    folder,
    profile: 'open',
    logger,
    realNowMs: () => Date.UTC(2027, 0, 1),
  });
  onTestFinished(() => service.close().then(() => folder.close()));
  expect(warnings).toEqual([]);
  const [arrivals, expired, deleted] = service.streams.all();
  return { service, arrivals, expired, deleted };
}

test('a folder of format 1 has its messages, in every codec', async () => {
  const { service, arrivals, expired } = await openFixture();
  const partition = service.partitions.get(arrivals, 0);
  const records = await partition.peek(0, EVERYTHING);
  expect(records.map(({ offset, key, value }) => [offset, String(key), String(value)])).toEqual([
    ...['gzip', 'snappy', 'lz4', 'zstd'].map((codec, offset) => [offset, codec, `${codec} `.repeat(40)]),
    [14, 'gap', 'after a gap'],
    [15, 'idempotent', 'from an idempotent producer'],
    [16, 'tail', 'beyond the checkpoint'],
  ]);
  const batches = await partition.read(0, 1e6);
  expect(batches.map(({ bytes }) => bytes[22])).toEqual([1, 2, 3, 4, 0, 0, 0]);
  expect(records[0].headers).toEqual([{ key: 'codec', value: Buffer.from('gzip') }]);
  expect(partition.log.recentBatchesOf(46540214989306)).toMatchObject([{ baseSequence: 0, baseOffset: 15 }]);
  expect(await service.partitions.get(expired, 0).bounds()).toEqual({ startOffset: 2, endOffset: 3 });
});

test('a folder of format 1 has its resources, settings, clock and commits', async () => {
  const { service, arrivals, expired, deleted } = await openFixture();
  expect(arrivals).toMatchObject({
    id: 'ocid1.stream.oc1.local.9471e880e33b33ebbd1f247bc7e94988',
    partitions: 2,
  });
  expect(service.pools.get(expired.poolId).name).toBe('archive');
  expect(deleted).toMatchObject({
    name: 'deleted',
    freeformTags: { team: 'buses' },
    deletedAtMs: expect.any(Number),
  });
  expect(service.harnesses.all()).toMatchObject([{ name: 'harness' }]);
  expect(service.settings.get(arrivals.id)).toMatchObject({ partition_size: 4, retention_ttl: 0 });
  expect(service.clock.offsetMs).toBe(25 * 3_600_000);
  expect(service.groups.committed(arrivals, 'readers', 0)).toMatchObject({ nextOffset: 16 });
  expect(service.groups.committed(arrivals, 'kafka-readers', 0)).toEqual({ nextOffset: 2, metadata: 'note' });
  expect(service.deliveries.of(arrivals)).toContainEqual(
    expect.objectContaining({ group: 'readers', member: 'one', lastOffset: 15, outcome: 'succeeded' }),
  );
});

test('a folder of format 1 takes new messages, and knows a repeated put', async () => {
  const { service, arrivals } = await openFixture();
  const messages = [{ key: Buffer.from('rest'), value: Buffer.from('stored once') }];
  expect(await service.puts.put(arrivals, messages, { idempotencyKey: 'once' })).toMatchObject([
    { offset: 0 },
  ]);
  expect(await service.puts.put(arrivals, messages)).toMatchObject([{ offset: 1 }]);
});
