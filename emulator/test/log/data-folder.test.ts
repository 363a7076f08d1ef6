import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readlinkSync } from 'node:fs';
import { mkdir, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder } from '../../../testing/folder.ts';
import { DamageError, realDisk, StorageError, unsyncedDisk } from '../../src/log/index.ts';
import { FakeDisk } from './support/fake-disk.ts';
import { batchOf, NOW, openFolder, openLog, valuesOf } from './support/logs.ts';

test('logs, ledgers and kept files are there again after a restart, and are private', async () => {
  const path = join(temporaryFolder(), 'not', 'yet made');
  const first = await openLog(realDisk, path);
  await (await first.folder.openLedger('catalog')).write([{ table: 'pools', key: 'p', value: { size: 1 } }]);
  const key = await first.folder.keepFile('key.pem', async () => 'first');
  const lastAppend = first.log.append([batchOf(['one', 'two'])], NOW);
  await first.folder.close();
  expect(await lastAppend).toBe(0);

  const { folder, log, warnings } = await openLog(realDisk, path);
  expect(await valuesOf(log)).toEqual(['one', 'two']);
  expect([...(await folder.openLedger<{ pools: object }>('catalog')).table('pools')]).toEqual([
    ['p', { size: 1 }],
  ]);
  expect(await folder.keepFile('key.pem', async () => 'second')).toEqual({ path: key.path, text: 'first' });
  expect(warnings).toEqual([]);
  await folder.close();
  for (const name of ['.', ...(await readdir(path, { recursive: true }))]) {
    expect((await stat(join(path, name))).mode & 0o077, name).toBe(0);
  }
});

test('an append of many megabytes reaches the real disk whole and in order', async () => {
  const { folder, log } = await openLog(realDisk, temporaryFolder());
  const values = [900_000, 900_000, 3_000_000, 10, 900_000].map((length, index) => `${index}`.repeat(length));
  await log.append(
    values.map((value) => batchOf([value])),
    NOW,
  );
  expect((await valuesOf(log)).join() === values.join()).toBe(true);
  await folder.close();
});

test('a folder in use is refused until it is closed', async () => {
  const path = temporaryFolder();
  const { folder, log } = await openLog(realDisk, path);
  await expect(openFolder(realDisk, path)).rejects.toThrow(`Another emulator is using ${path}`);
  expect(await log.append([batchOf(['still works'])], NOW)).toBe(0);
  await folder.close();
  await (await openFolder(realDisk, path)).folder.close();
});

test("another process's lock holds while it lives, and not after kill -9", async () => {
  const path = temporaryFolder();
  const program = `
    const { DataFolder, realDisk } = await import(${JSON.stringify(new URL('../../src/log/index.ts', import.meta.url))});
    globalThis.folder = await DataFolder.open({ path: process.argv[1], disk: realDisk, warn() {} });
    console.log('locked');
    process.stdin.resume();`;
  const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', program, path]);
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  await expect(openFolder(realDisk, path)).rejects.toThrow('Another emulator');
  child.kill('SIGKILL');
  await once(child, 'exit');
  await (await openFolder(realDisk, path)).folder.close();
});

test("someone else's folder is refused and left as it was", async () => {
  const path = temporaryFolder();
  await writeFile(join(path, 'thesis.tex'), 'years of work');
  await expect(openFolder(realDisk, path)).rejects.toThrow(/not an emulator's data folder.*thesis\.tex/);
  expect(await readdir(path)).toEqual(['thesis.tex']);
});

test('a freshly mounted volume counts as empty', async () => {
  const path = temporaryFolder();
  await mkdir(join(path, 'lost+found'));
  await (await openFolder(realDisk, path)).folder.close();
  expect(await readFile(join(path, 'headway-format'), 'utf8')).toBe('1\n');
});

test('a newer format, a damaged format file and a file in place of a folder are each named', async () => {
  const path = temporaryFolder();
  const file = join(path, 'headway-format');
  await writeFile(file, '2\n');
  await expect(openFolder(realDisk, path)).rejects.toThrow(/data format 2.*Upgrade/);
  await writeFile(file, '\0\0');
  await expect(openFolder(realDisk, path)).rejects.toThrow(DamageError);
  await expect(openFolder(realDisk, file)).rejects.toThrow(`Cannot create ${file}`);
});

test('a log has no files until it is written, and none once it is removed', async () => {
  const path = temporaryFolder();
  const { folder, log } = await openLog(realDisk, path);
  expect(await readdir(join(path, 'logs'))).toEqual([]);
  await log.append([batchOf(['one'])], NOW);
  expect(await readdir(join(path, 'logs'))).toEqual(['a']);

  const waiting = expect(log.append([batchOf(['two'])], NOW)).rejects.toThrow(StorageError);
  await folder.removeLog('a');
  await waiting;
  await expect(log.read(0, 1)).rejects.toThrow('has been removed');
  expect(await readdir(join(path, 'logs'))).toEqual([]);

  const successor = await folder.openLog('a');
  await successor.append([batchOf(['new'])], NOW);
  expect(await valuesOf(successor)).toEqual(['new']);
  await expect(folder.openLog('../a')).rejects.toThrow('cannot name a log');
  await folder.close();
});

test('logs that are removed together share one sync of their folder', async () => {
  const disk = new FakeDisk();
  const { folder } = await openFolder(disk);
  const names = ['a', 'b', 'c'];
  for (const name of names) await (await folder.openLog(name)).append([batchOf([name])], NOW);
  const syncFolder = vi.spyOn(disk, 'syncFolder');
  await Promise.all(names.map((name) => folder.removeLog(name)));
  expect(syncFolder).toHaveBeenCalledTimes(1);
  expect([...disk.afterPowerCut().files().keys()].filter((path) => path.includes('logs'))).toEqual([]);
});

test.runIf(existsSync('/proc/self/fd'))(
  '600 busy logs have 16 files open at most, and none when idle',
  async () => {
    const path = temporaryFolder();
    const openCount = () =>
      readdirSync('/proc/self/fd').filter((fd) => {
        try {
          return readlinkSync(`/proc/self/fd/${fd}`).startsWith(join(path, 'logs'));
        } catch {
          return false;
        }
      }).length;
    const { folder } = await openFolder(unsyncedDisk, path);
    const logs = await Promise.all(Array.from({ length: 600 }, (_, index) => folder.openLog(`log-${index}`)));
    const counts = [];
    const timer = setInterval(() => counts.push(openCount()), 5);
    onTestFinished(() => clearInterval(timer));
    await Promise.all(logs.map((log, index) => log.append([batchOf([`value ${index}`])], NOW)));
    expect(await Promise.all(logs.map((log) => valuesOf(log)))).toEqual(
      logs.map((_, index) => [`value ${index}`]),
    );
    expect(Math.max(...counts)).toBeGreaterThan(0);
    expect(Math.max(...counts)).toBeLessThanOrEqual(16);
    expect(openCount()).toBe(0);
    await folder.close();
  },
);
