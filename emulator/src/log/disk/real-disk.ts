import { readSync, writevSync } from 'node:fs';
import { type FileHandle, mkdir, open, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { messageOf, StorageError } from '../errors.ts';
import { onFirstUse } from '../on-first-use.ts';
import type { Disk } from './disk.ts';
import { OpenFiles } from './open-files.ts';

const locks = onFirstUse<{ tryLock(descriptor: number): boolean }>('fs-native-extensions');
const files = new OpenFiles();
/** Copying this much to or from the page cache is quicker than handing the job to another thread. */
const SMALL_BYTES = 64 * 1024;

export const realDisk: Disk = {
  read: (path, position, length) =>
    attempt('read', path, async () => {
      const bytes = await files
        .use(path, (file) => readAll(file, position, length))
        .catch(ignoring('ENOENT'));
      return bytes ?? Buffer.alloc(0);
    }),

  write: (path, position, buffers) =>
    attempt('write', path, () => files.use(path, (file) => writeAll(file, position, buffers))),

  resize: (path, sizeBytes) =>
    attempt('write', path, async () => {
      await writeFile(path, '', { flag: 'a', mode: 0o600 });
      await files.use(path, (file) => file.truncate(sizeBytes));
    }),

  sync: (path) => attempt('sync', path, () => files.use(path, (file) => file.datasync())),

  sizeOf: (path) => attempt('read', path, async () => (await stat(path).catch(ignoring('ENOENT')))?.size),

  rename: (from, to) =>
    attempt('write', to, async () => {
      await Promise.all([files.release(from), files.release(to)]);
      await rename(from, to);
    }),

  remove: (path) =>
    attempt('remove', path, async () => {
      await rm(path, { recursive: true, force: true });
      await files.release(path);
    }),

  makeFolder: (path) => attempt('create', path, () => mkdir(path, { recursive: true, mode: 0o700 })),

  syncFolder: (path) =>
    attempt('sync', path, async () => {
      // Windows has no way to sync a folder.
      if (process.platform === 'win32') return;
      // The data folder's parent may be closed to us.
      const folder = await open(path, 'r').catch(ignoring('EACCES'));
      await folder?.sync().finally(() => folder.close());
    }),

  list: (path) => attempt('list', path, async () => (await readdir(path).catch(ignoring('ENOENT'))) ?? []),

  lock: (path) =>
    attempt('lock', path, async () => {
      const file = await open(path, 'a', 0o600);
      if (locks().tryLock(file.fd)) return () => file.close();
      await file.close();
      return undefined;
    }),

  release: (path) => files.release(path),
};

/** For data that is thrown away at exit. */
export const unsyncedDisk: Disk = { ...realDisk, sync: async () => {}, syncFolder: async () => {} };

async function attempt<T>(verb: string, path: string, task: () => Promise<T>): Promise<T> {
  try {
    return await task();
  } catch (cause) {
    throw new StorageError(`Cannot ${verb} ${path}: ${messageOf(cause)}`, { cause });
  }
}

function ignoring(code: string): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (error.code !== code) throw error;
  };
}

async function readAll(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafe(length);
  let filled = 0;
  while (filled < length) {
    const rest = { offset: filled, length: length - filled, position: position + filled };
    const bytesRead =
      length <= SMALL_BYTES ? readSync(file.fd, bytes, rest) : (await file.read(bytes, rest)).bytesRead;
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return bytes.subarray(0, filled);
}

/** A disk that fills up takes part of a write in silence, and reports the error only on the rest. */
async function writeAll(file: FileHandle, position: number, buffers: Buffer[]): Promise<void> {
  const length = buffers.reduce((sum, buffer) => sum + buffer.length, 0);
  const bytesWritten =
    length <= SMALL_BYTES
      ? writevSync(file.fd, buffers, position)
      : (await file.writev(buffers, position)).bytesWritten;
  if (bytesWritten === length) return;
  if (bytesWritten === 0) throw new Error('the disk took none of the bytes');
  await writeAll(file, position + bytesWritten, [Buffer.concat(buffers).subarray(bytesWritten)]);
}
