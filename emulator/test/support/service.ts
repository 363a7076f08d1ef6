import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { temporaryFolder } from '../../../testing/folder.ts';
import { DataFolder, unsyncedDisk } from '../../src/log/index.ts';
import { openService, parseStreamSpec } from '../../src/streams/index.ts';

/** The rules with no protocol, and one stream. Real time stands still, so only `advanceClock` moves the clock. */
export async function openTestService({
  profile = 'oci',
  spec = 'pool/events:1',
  path,
  disk = unsyncedDisk,
} = {}) {
  path ??= temporaryFolder();
  const folder = await DataFolder.open({ path, disk, warn: () => {} });
  const service = await openService({
    folder,
    profile,
    logger: pino({ level: 'silent' }),
    realNowMs: () => Date.UTC(2026, 0, 1),
  });
  const stream = await service.ensureStream(parseStreamSpec(spec));
  let closing = null;
  const close = () => (closing ??= service.close().then(() => folder.close()));
  onTestFinished(close);
  return { service, stream, folder, path, close };
}

export function keyed(key, value) {
  const bytes = (text) => (text === null ? null : Buffer.from(text));
  return { key: bytes(key), value: bytes(value) };
}
