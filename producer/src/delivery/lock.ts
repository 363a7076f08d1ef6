import { type FileHandle, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { lockFile, SettingsError } from '@headway/common';

export async function lockFolder(folder: string): Promise<FileHandle> {
  const lock = await mkdir(folder, { recursive: true })
    .then(() => lockFile(join(folder, 'producer.lock')))
    .catch((error: Error) => {
      throw new SettingsError([`STATE_DIR must be a folder that can be written: ${error.message}`]);
    });
  if (lock) return lock;
  throw new Error(`Another producer is using ${folder}. Stop it, or give this one its own STATE_DIR.`);
}
