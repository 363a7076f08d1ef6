import { randomUUID } from 'node:crypto';
import { lstat, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { ANY_USER } from '../client-settings.ts';
import { toDotenv } from '../control/dotenv.ts';
import { StreamingError } from '../streams/index.ts';

/** It holds the Kafka password. */
const OWNER_ONLY = { mode: 0o600 };

/** Gives the way to remove it again, so that a script which waits for the file never finds an old one. */
export async function writeEnvFile(
  name: string,
  variables: Record<string, string>,
): Promise<() => Promise<void>> {
  const path = resolve(name);
  const text = toDotenv(variables);
  const draft = `${path}.${randomUUID()}`;
  try {
    if (await holdsOtherSettings(path, variables)) {
      throw new Error('it holds settings that no emulator wrote. Name another file, or delete this one.');
    }
    // A pipe, a device or a link is written through, and never replaced.
    if ((await lstat(path).catch(() => undefined))?.isFile() === false) {
      await writeFile(path, text, OWNER_ONLY);
      return async () => {};
    }
    await writeFile(draft, text, OWNER_ONLY);
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    const reason = (error as Error).message.replace(draft, path);
    throw new StreamingError('invalid', `Cannot write the settings to ${name}: ${reason}`);
  }
  return async () => {
    if ((await readFile(path, 'utf8').catch(() => undefined)) === text) await rm(path, { force: true });
  };
}

/** A user's own `.env` may be the only copy of an auth token. What a killed emulator left can go. */
async function holdsOtherSettings(path: string, ours: Record<string, string>): Promise<boolean> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile() || found.size === 0) return false;
  const { KAFKA_TOPIC, OCI_STREAM_ID, ...held } = parseEnv(
    await readFile(path, 'utf8'),
  ) as NodeJS.Dict<string>;
  return !held.KAFKA_USERNAME?.startsWith(ANY_USER) || Object.keys(held).some((name) => !(name in ours));
}
