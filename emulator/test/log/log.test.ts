import { expect, test, vi } from 'vitest';
import { AT } from '../../src/log/batches/header.ts';
import { checkBatches, LEADER_EPOCH, StorageError } from '../../src/log/index.ts';
import { FakeDisk } from './support/fake-disk.ts';
import { batchOf, NOW, openLog, recordsOf, valuesOf } from './support/logs.ts';
import { resealed } from './support/wire-batch.ts';

const HOUR_MS = 3_600_000;
const segmentsOn = (disk: FakeDisk) =>
  [...disk.files().keys()].flatMap((path) =>
    path.endsWith('.segment') ? [Number(path.slice(-28, -8))] : [],
  );

/** Holds up the next call of this name until it is released. */
function holdUp(disk: FakeDisk, name: string) {
  return new Promise<() => void>((reached) => {
    disk.before = (called) => {
      if (called !== name) return;
      disk.before = () => {};
      return new Promise((release) => reached(release));
    };
  });
}

test('a batch is neither acknowledged nor readable until it is synced', async () => {
  const disk = new FakeDisk();
  const { log } = await openLog(disk);
  await log.append([batchOf(['one'])], NOW);
  const syncing = holdUp(disk, 'sync');
  const acknowledged = vi.fn();
  const appending = log.append([batchOf(['two'])], NOW).then(acknowledged);
  const release = await syncing;
  expect(await log.read(0, 1e6)).toHaveLength(1);
  expect(log.endOffset).toBe(1);
  expect(acknowledged).not.toHaveBeenCalled();
  release();
  await appending;
  expect(await valuesOf(log)).toEqual(['one', 'two']);
});

test('appends that wait together share one sync, and keep their order', async () => {
  const disk = new FakeDisk();
  const { log } = await openLog(disk);
  await log.append([batchOf(['first'])], NOW);
  disk.syncCount = 0;
  const offsets = await Promise.all(Array.from({ length: 50 }, () => log.append([batchOf(['a', 'b'])], NOW)));
  expect(offsets).toEqual(Array.from({ length: 50 }, (_, index) => 1 + 2 * index));
  expect(disk.syncCount).toBe(1);
});

test('appends are refused while 256 MiB wait for the disk', async () => {
  const { folder, log } = await openLog(new FakeDisk());
  const large = batchOf(['x'.repeat(2 ** 20)]);
  const waiting = Promise.allSettled([log.append(Array(256).fill(large), NOW)]);
  const refused = log.append([batchOf(['more'])], NOW);
  await Promise.all([expect(refused).rejects.toThrow('not keeping up'), folder.removeLog('a'), waiting]);
});

test('a batch is stored as it came, but for its offset and leader epoch', async () => {
  const { log } = await openLog(new FakeDisk());
  const sent = batchOf(['one']).bytes.fill(0xff, AT.leaderEpoch, AT.magic);
  await log.append(checkBatches(Buffer.from(sent)), { ...NOW, skipOffsets: 2 ** 40 });
  const [{ bytes }] = await log.read(0, 0);
  expect(bytes.readBigInt64BE(AT.baseOffset)).toBe(2n ** 40n);
  expect(bytes.readInt32BE(AT.leaderEpoch)).toBe(LEADER_EPOCH);
  expect(bytes.subarray(AT.magic)).toEqual(sent.subarray(AT.magic));
});

test('a segment covers no more offsets than allowed, unless one batch does', async () => {
  const disk = new FakeDisk();
  const { log } = await openLog(disk);
  const options = { ...NOW, maxSegmentOffsets: 4 };
  await Promise.all(
    [2, 2, 3, 2, 9, 1].map((count) => log.append([batchOf(Array(count).fill('x'))], options)),
  );
  expect(segmentsOn(disk)).toEqual([0, 4, 7, 9, 18]);
});

test('a slow stream frees its disk too, and an emptied log goes on from its last offset', async () => {
  const disk = new FakeDisk();
  const { log } = await openLog(disk);
  for (let half = 0; half < 6; half++) {
    await log.append([batchOf([`${half}`])], { ...NOW, appendedAtMs: (half * HOUR_MS) / 2 });
  }
  await log.expire({ appendedUpToMs: HOUR_MS });
  expect(await valuesOf(log)).toEqual(['3', '4', '5']);
  expect(segmentsOn(disk)).toEqual([2, 4]);

  await log.expire({ appendedUpToMs: 9 * HOUR_MS });
  expect(segmentsOn(disk)).toEqual([6]);
  const restarted = await openLog(disk.afterPowerCut());
  expect(await restarted.log.append([batchOf(['6'])], NOW)).toBe(6);
});

test('what has expired within the open segment does not come back after a power cut', async () => {
  const disk = new FakeDisk();
  const { log } = await openLog(disk);
  for (const appendedAtMs of [1, 2])
    await log.append([batchOf([`at ${appendedAtMs}`])], { ...NOW, appendedAtMs });
  await log.expire({ appendedUpToMs: 1 });
  for (let seed = 0; seed < 10; seed++) {
    expect(await valuesOf((await openLog(disk.afterPowerCut(seed))).log)).toEqual(['at 2']);
  }
});

test('expiries that wait together share one checkpoint, which holds up no append', async () => {
  const disk = new FakeDisk();
  const { log } = await openLog(disk);
  const times = [...Array(20).keys()];
  await Promise.all(times.map((appendedAtMs) => log.append([batchOf(['x'])], { ...NOW, appendedAtMs })));
  disk.syncCount = 0;
  const renaming = holdUp(disk, 'rename');
  const expiring = Promise.all([3, 9, 5].map((appendedUpToMs) => log.expire({ appendedUpToMs })));
  const release = await renaming;
  expect(await log.append([batchOf(['meanwhile'])], NOW)).toBe(20);
  release();
  await expiring;
  expect([log.startOffset, log.oldestAppendedAtMs, disk.syncCount]).toEqual([10, 10, 2]);
});

test('a failed write that could not be cut at once is cut before the next segment starts', async () => {
  const disk = new FakeDisk();
  const { log } = await openLog(disk);
  await log.append([batchOf(['one'])], NOW);
  disk.fails = ({ name }) => name !== 'write';
  await expect(log.append([batchOf(['failed'])], NOW)).rejects.toThrow(StorageError);
  disk.fails = () => false;
  await log.append([batchOf(['two'])], { ...NOW, maxSegmentOffsets: 1 });
  const restarted = (await openLog(disk.afterKill())).log;
  expect(await valuesOf(restarted)).toEqual(['one', 'two']);
});

test('a read whose file expires under it goes on from the new start', async () => {
  const disk = new FakeDisk();
  const { log } = await openLog(disk);
  await log.append([batchOf(['old'])], { ...NOW, appendedAtMs: 0 });
  await log.append([batchOf(['new'])], { ...NOW, appendedAtMs: HOUR_MS });
  const reached = holdUp(disk, 'read');
  const reading = log.read(0, 1e6);
  const release = await reached;
  await log.expire({ appendedUpToMs: 0 });
  release();
  expect(await reading).toMatchObject([{ baseOffset: 1 }]);
});

test('a full disk fails writes and not reads, and retention makes room on it', async () => {
  const disk = new FakeDisk();
  const { log } = await openLog(disk);
  const value = 'x'.repeat(2000);
  await log.append([batchOf([value])], { ...NOW, appendedAtMs: 0 });
  await log.append([batchOf(['kept'])], { ...NOW, appendedAtMs: HOUR_MS });
  disk.capacityBytes = log.sizeBytes + 50;
  await expect(log.append([batchOf(['refused'])], NOW)).rejects.toThrow(StorageError);
  expect(await valuesOf(log)).toEqual([value, 'kept']);

  await log.expire({ appendedUpToMs: 0 });
  await log.append([batchOf(['resumed'])], NOW);
  expect(await recordsOf((await openLog(disk.afterPowerCut())).log)).toEqual([
    { offset: 1, value: 'kept' },
    { offset: 2, value: 'resumed' },
  ]);
});

test('a start reads none of the log after a clean stop, and only its end after a kill', async () => {
  const disk = new FakeDisk();
  const { folder, log } = await openLog(disk);
  const options = { ...NOW, maxSegmentOffsets: 2 };
  for (let count = 0; count < 23; count++) await log.append([batchOf(['x'.repeat(2 ** 20)])], options);
  const killed = disk.afterKill();
  await folder.close();
  for (const [restarted, mostBytes] of [
    [disk.afterPowerCut(), 4096],
    [killed, 4 * 2 ** 20],
  ] as const) {
    expect((await openLog(restarted)).log.endOffset).toBe(23);
    expect(restarted.readBytes).toBeLessThan(mostBytes);
  }
});

function batchFrom(producerId: number, producerEpoch: number, baseSequence: number) {
  return checkBatches(
    resealed(batchOf(['a', 'b']).bytes, (copy) => {
      copy.writeBigInt64BE(BigInt(producerId), AT.producerId);
      copy.writeInt16BE(producerEpoch, AT.producerEpoch);
      copy.writeInt32BE(baseSequence, AT.baseSequence);
    }),
  );
}

test("a producer's last five batches are known after a clean stop and after a crash", async () => {
  const disk = new FakeDisk();
  const first = await openLog(disk);
  for (const sequence of [0, 2, 4, 6]) await first.log.append(batchFrom(7, 1, sequence), NOW);
  await first.folder.close();
  const second = await openLog(disk);
  for (const sequence of [8, 10]) await second.log.append(batchFrom(7, 1, sequence), NOW);

  const { log } = await openLog(disk.afterPowerCut());
  expect(log.recentBatchesOf(7)).toEqual(
    [2, 4, 6, 8, 10].map((at) => ({ producerEpoch: 1, baseSequence: at, recordCount: 2, baseOffset: at })),
  );
  await log.append(batchFrom(7, 2, 0), NOW);
  expect(log.recentBatchesOf(7)).toMatchObject([{ producerEpoch: 2, baseOffset: 12 }]);
});

test('past 1000 producers, the one that has been quiet longest is forgotten', async () => {
  const { log } = await openLog(new FakeDisk());
  const ids = [...Array(1000).keys(), 0, 1000];
  await Promise.all(ids.map((id) => log.append(batchFrom(id, 0, 0), NOW)));
  expect([0, 1, 2, 1000].map((id) => log.recentBatchesOf(id).length)).toEqual([2, 0, 1, 1]);
});
