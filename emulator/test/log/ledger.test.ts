import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { DamageError, StorageError } from '../../src/log/index.ts';
import { FakeDisk } from './support/fake-disk.ts';
import { openLedger } from './support/logs.ts';

const LARGE = 'x'.repeat(300_000);
const LONG_KEY = 'k'.repeat(20_000);
const sizeOf = (disk: FakeDisk) => [...disk.files().values()].reduce((sum, bytes) => sum + bytes.length, 0);

test('a ledger behaves as maps do, in order too, through snapshots and restarts', async () => {
  const change = fc.record({
    table: fc.constantFrom('a', 'b/1'),
    key: fc.constantFrom('', '1', '0', '__proto__', 'line\nbreak', '\ud800', `${LONG_KEY}a`, `${LONG_KEY}b`),
    value: fc.constantFrom(undefined, undefined, null, 0, '', { nested: [1, 'é'] }, LARGE),
  });
  const step = fc.tuple(fc.array(fc.array(change, { maxLength: 4 }), { maxLength: 4 }), fc.nat(5));
  const property = fc.asyncProperty(fc.array(step, { minLength: 5 }), async (steps) => {
    let disk = new FakeDisk();
    let { folder, ledger } = await openLedger(disk);
    const model = { a: new Map(), 'b/1': new Map() };
    for (const [writes, ending] of steps) {
      await Promise.all(writes.map((changes) => ledger.write(changes)));
      for (const { table, key, value } of writes.flat()) {
        if (value === undefined) model[table].delete(key);
        else model[table].set(key, value);
      }
      if (ending === 0) await folder.close();
      if (ending <= 1) {
        disk = disk.afterPowerCut();
        ({ folder, ledger } = await openLedger(disk));
      }
      for (const [name, rows] of Object.entries(model)) {
        expect([...ledger.table(name)]).toEqual([...rows]);
      }
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test('a write shows only once it is stored, and a failed one never', async () => {
  const disk = new FakeDisk();
  const { ledger } = await openLedger(disk);
  const writing = ledger.write([{ table: 't', key: 'k', value: 1 }]);
  expect(ledger.table('t').size).toBe(0);
  await writing;
  disk.fails = ({ name }) => name === 'write';
  await expect(ledger.write([{ table: 't', key: 'k', value: 2 }])).rejects.toThrow(StorageError);
  expect([...ledger.table('t')]).toEqual([['k', 1]]);
});

test('overwriting a key does not grow the files without end, even with a restart after each write', async () => {
  const disk = new FakeDisk();
  for (let round = 0; round < 40; round++) {
    const { folder, ledger } = await openLedger(disk);
    await ledger.write([{ table: 't', key: 'k', value: `${round}${LARGE}` }]);
    await folder.close();
    expect(sizeOf(disk)).toBeLessThan(2_500_000);
  }
});

test('a snapshot and a mass deletion are written in small pieces, however long the keys', async () => {
  const disk = new FakeDisk();
  const { ledger } = await openLedger(disk);
  const keys = Array.from({ length: 60 }, (_, index) => `${index}`.padEnd(100_000));
  const write = vi.spyOn(disk, 'write');
  for (const key of keys) await ledger.write([{ table: 't', key, value: Number(key) }]);
  await ledger.deleteRows('t', (value) => value > 0);
  const sizes = write.mock.calls.map(([, , buffers]) => Buffer.concat(buffers).length);
  expect(Math.max(...sizes)).toBeLessThan(600_000);
  expect([...(await openLedger(disk.afterPowerCut())).ledger.table('t').values()]).toEqual([0]);
});

test('a forgotten table frees its disk, and is gone from memory even when the disk is full', async () => {
  const disk = new FakeDisk();
  const { ledger } = await openLedger(disk);
  for (const table of 'abcdefgh') await ledger.write([{ table, key: 'k', value: LARGE }]);
  disk.capacityBytes = 0;
  await ledger.forgetTables((name) => name === 'b');
  expect(ledger.table('b').size).toBe(0);
  disk.capacityBytes = Infinity;
  await ledger.forgetTables((name) => name !== 'a');
  expect(sizeOf(disk)).toBeLessThan(1.1 * LARGE.length);
  const restarted = (await openLedger(disk.afterPowerCut())).ledger;
  expect([restarted.table('a').size, restarted.table('c').size]).toEqual([1, 0]);
});

test('a ledger that has lost its snapshot, or holds damage, is refused rather than half read', async () => {
  const disk = new FakeDisk();
  const { folder, ledger } = await openLedger(disk);
  for (let round = 0; round < 5; round++) await ledger.write([{ table: 't', key: `${round}`, value: LARGE }]);
  await folder.close();
  const [[path, bytes]] = [...disk.files()].filter(([path]) => path.endsWith('.segment'));

  const lost = disk.afterKill();
  await lost.remove(path);
  await expect(openLedger(lost)).rejects.toThrow(DamageError);
  bytes[5000] ^= 1;
  await expect(openLedger(disk)).rejects.toThrow(`${path} is damaged`);
});
