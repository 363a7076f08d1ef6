import { join } from 'node:path';
import { crc32c } from '@node-rs/crc32';
import { type Place, readText, replaceText } from './disk/disk.ts';
import type { RecentBatch } from './producers.ts';
import type { Start } from './retention.ts';
import type { SegmentSummary } from './segments/segment.ts';

export const CHECKPOINT_FILE = 'checkpoint';

/** A log's synced state at one moment. Recovery reads only what was written after it. */
export interface Checkpoint {
  start: Start;
  segments: SegmentSummary[];
  producers: [producerId: number, batches: RecentBatch[]][];
}

export function writeCheckpoint({ path, disk }: Place, checkpoint: Checkpoint): Promise<void> {
  const json = JSON.stringify(checkpoint);
  return replaceText(disk, join(path, CHECKPOINT_FILE), `${crc32c(json)}\n${json}\n`);
}

export async function readCheckpoint({ path, disk, warn }: Place): Promise<Checkpoint | undefined> {
  const file = join(path, CHECKPOINT_FILE);
  const [crc, json = ''] = (await readText(disk, file))?.split('\n') ?? [];
  if (crc === String(crc32c(json)) && json) return JSON.parse(json);
  warn(`${file} is damaged, so its log is being read again from the start`);
  return undefined;
}
