import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keyed, openTestService } from '../support/service.ts';

const HOUR_MS = 3_600_000;
const ALL = { limit: 100, maxBytes: Infinity };

async function folderBytes(path) {
  const entries = await Promise.all(
    (await readdir(path, { recursive: true })).map((name) => stat(join(path, name))),
  );
  return entries.filter((entry) => entry.isFile()).reduce((sum, { size }) => sum + size, 0);
}

test('a message goes the moment it is due, and a later one gets its full retention', async () => {
  const { service, stream } = await openTestService();
  const partition = service.partitions.get(stream, 0);
  await service.puts.put(stream, [keyed('k', 'old')]);
  await service.advanceClock(HOUR_MS);
  await service.puts.put(stream, [keyed('k', 'new')]);

  await service.advanceClock(23 * HOUR_MS - 1);
  expect(await partition.peek(0, ALL)).toHaveLength(2);
  // The clock alone, with no upkeep: the read must apply retention for itself.
  await service.clock.advance(1);
  await expect(partition.peek(0, ALL)).rejects.toMatchObject({ kind: 'behind-retention' });
  expect(await partition.peek(1, ALL)).toMatchObject([keyed('k', 'new')]);
});

test('retention frees the disk of a stream that nobody reads, and offsets carry on', async () => {
  const { service, stream, path } = await openTestService();
  await service.puts.put(stream, [keyed('k', 'x'.repeat(900_000))]);
  expect(await folderBytes(join(path, 'logs'))).toBeGreaterThan(900_000);
  await service.advanceClock(24 * HOUR_MS);
  expect(await folderBytes(join(path, 'logs'))).toBeLessThan(100_000);
  expect(await service.puts.put(stream, [keyed('k', 'next')])).toMatchObject([{ offset: 1 }]);
});

test('a reader that waits before a gap is not behind retention', async () => {
  const { service, stream } = await openTestService();
  await service.puts.put(stream, [keyed('k', 'read')]);
  await service.advanceClock(HOUR_MS);
  service.faults.add({ kind: 'offset-gap', size: 5 });
  await service.puts.put(stream, [keyed('k', 'unread')]);
  await service.advanceClock(23 * HOUR_MS);
  expect(await service.partitions.get(stream, 0).peek(1, ALL)).toMatchObject([{ offset: 6 }]);
});

test.each([-1, 0.5, Number.NaN, 1e15])('the clock does not move by %d ms', async (advanceMs) => {
  const { service } = await openTestService();
  await expect(service.advanceClock(advanceMs)).rejects.toThrow('advanceMs');
  expect(service.clock.offsetMs).toBe(0);
});
