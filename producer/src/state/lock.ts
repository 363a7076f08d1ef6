import { type FileHandle, mkdir, open } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { SettingsError } from '@headway/common';

// The package has no types.
const { tryLock }: { tryLock(fd: number): boolean } = createRequire(import.meta.url)('fs-native-extensions');

/** The system holds the lock until the handle is closed or the process dies, so it is never stale. */
export async function lockFolder(folder: string): Promise<FileHandle> {
  const lock = await mkdir(folder, { recursive: true })
    .then(() => open(join(folder, 'producer.lock'), 'a'))
    .catch((error: Error) => {
      throw new SettingsError([`STATE_DIR must be a folder that can be written: ${error.message}`]);
    });
  if (tryLock(lock.fd)) return lock;
  await lock.close();
  throw new Error(`Another producer is using ${folder}. Stop it, or give this one its own STATE_DIR.`);
}
