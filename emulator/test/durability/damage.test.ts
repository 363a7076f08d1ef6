import { describe, expect, test, vi } from 'vitest';
import { DamageError, decodeBatch, type Log } from '../../src/log/index.ts';
import { FakeDisk } from '../log/support/fake-disk.ts';
import { batchOf, NOW, openLog, valuesOf } from '../log/support/logs.ts';

// Hundreds of trials to a test.
vi.setConfig({ testTimeout: 300_000 });

const VALUES = ['zero', 'one.', 'two.', 'tres', 'four', 'five'];
const FIRST = '/data/logs/a/00000000000000000000.segment';
const LAST = '/data/logs/a/00000000000000000003.segment';
const CHECKPOINT = '/data/logs/a/checkpoint';

/** Two segments of three entries, all of one size. A value's timestamp is its offset. */
async function written(stop: 'a clean stop' | 'a kill') {
  const disk = new FakeDisk();
  const { folder, log } = await openLog(disk);
  for (const [offset, value] of VALUES.entries()) {
    await log.append([batchOf([value], offset)], { ...NOW, maxSegmentOffsets: 3 });
  }
  if (stop === 'a clean stop') await folder.close();
  return { disk: disk.afterKill(), entryBytes: log.sizeBytes / VALUES.length };
}

/** Each offset's value, or the file that is blamed in its place. */
function readEach(log: Log) {
  return Promise.all(
    VALUES.map((_, offset) =>
      log.read(offset, 1e6).then(
        (batches) => {
          const values = batches.map(({ bytes }) => String(decodeBatch(bytes)[0].value));
          expect(values).toEqual(VALUES.slice(offset, offset + values.length));
          return values[0];
        },
        (error) => (error instanceof DamageError && error.message.includes(error.path) ? error.path : error),
      ),
    ),
  );
}

describe.each(['a clean stop', 'a kill'] as const)('after %s', (stop) => {
  test('any one flipped bit costs its own batch alone, is blamed on its file, and deletes nothing', async () => {
    const { disk: sound, entryBytes } = await written(stop);
    // Until a checkpoint or a later write vouches for the last write, damage there looks like a torn write.
    const vouchedFor = stop === 'a kill' ? VALUES.length - 1 : VALUES.length;
    for (let position = 0; position < vouchedFor * entryBytes; position++) {
      const disk = sound.afterKill();
      const offset = Math.floor(position / entryBytes);
      const path = offset < 3 ? FIRST : LAST;
      const damaged = Buffer.from(disk.files().get(path));
      damaged[position % (3 * entryBytes)] ^= 1 << (position % 8);
      await disk.write(path, 0, [damaged]);

      const { log, warnings } = await openLog(disk);
      expect(await readEach(log), `byte ${position}`).toEqual(VALUES.with(offset, path));
      await expect(log.offsetAtTime(offset), `byte ${position}`).rejects.toThrow(path);
      expect(warnings.some((warning) => warning.includes(path))).toBe(stop === 'a kill');
      expect(disk.files().get(path).equals(damaged)).toBe(true);
      expect(await log.append([batchOf(['next'])], NOW)).toBe(VALUES.length);
    }
  });

  test('a segment of zeros is reported until its time is up, and then goes', async () => {
    const { disk } = await written(stop);
    disk.files().get(FIRST).fill(0);
    const { log } = await openLog(disk);
    await log.expire({ appendedUpToMs: NOW.appendedAtMs - 1 });
    expect(await readEach(log)).toEqual([FIRST, FIRST, FIRST, 'tres', 'four', 'five']);
    expect(log.oldestAppendedAtMs).toBe(NOW.appendedAtMs);
    await log.expire({ appendedUpToMs: NOW.appendedAtMs, keepFromOffset: 3 });
    expect(await valuesOf(log)).toEqual(['tres', 'four', 'five']);
  });
});

test('a write torn at any byte is cut, with a warning, and all before it stays', async () => {
  const { entryBytes } = await written('a kill');
  for (let keptBytes = 1; keptBytes < entryBytes; keptBytes++) {
    const { disk } = await written('a kill');
    await disk.resize(LAST, 2 * entryBytes + keptBytes);
    const { log, warnings } = await openLog(disk);
    expect(warnings).toEqual([`Cutting ${keptBytes} bytes of an unfinished write from ${LAST}`]);
    await log.append([batchOf(['next'])], NOW);
    expect(await valuesOf(log)).toEqual(VALUES.with(5, 'next'));
  }
});

test('a file that has been cut short is reported, and its offsets are not used again', async () => {
  const { disk, entryBytes } = await written('a clean stop');
  await disk.resize(LAST, entryBytes + 10);
  const { log, warnings } = await openLog(disk);
  expect(warnings).toEqual([expect.stringContaining(`${LAST} is damaged`)]);
  expect(await readEach(log)).toEqual(['zero', 'one.', 'two.', 'tres', LAST, LAST]);
  expect(await log.append([batchOf(['next'])], NOW)).toBe(6);
  expect(disk.files().get(LAST)).toHaveLength(entryBytes + 10);
});

test('a missing file is reported: the newest on each read, the oldest once as a new start', async () => {
  const { disk } = await written('a clean stop');
  const [withoutLast, withoutFirst] = [disk.afterKill(), disk.afterKill()];
  await withoutLast.remove(LAST);
  expect(await readEach((await openLog(withoutLast)).log)).toEqual([
    'zero',
    'one.',
    'two.',
    LAST,
    LAST,
    LAST,
  ]);
  await withoutFirst.remove(FIRST);
  const { log, warnings } = await openLog(withoutFirst);
  expect(warnings).toEqual([`${FIRST} is gone, so its log now starts at offset 3`]);
  expect(await valuesOf(log)).toEqual(['tres', 'four', 'five']);
});

test('a damaged checkpoint is reported and rebuilt, with nothing lost', async () => {
  const { disk } = await written('a clean stop');
  disk.files().get(CHECKPOINT)[40] ^= 1;
  const { folder, log, warnings } = await openLog(disk);
  expect(warnings).toEqual([expect.stringContaining(`${CHECKPOINT} is damaged`)]);
  expect(await valuesOf(log)).toEqual(VALUES);
  await folder.close();
  expect((await openLog(disk)).warnings).toEqual([]);
});
