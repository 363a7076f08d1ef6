import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Scope } from '../scope.ts';

export interface Cost {
  cpuSec: number;
  peakMB: number;
}

/** A whole process's cost, start-up and all threads included. `run` is given the command under GNU time. */
export async function costOf(
  scope: Scope,
  command: string[],
  run: (timedCommand: string[]) => Promise<unknown>,
): Promise<Cost> {
  const report = join(await scope.folder(), 'time.txt');
  await run(['time', '-o', report, '-f', '%U %S %M', ...command]);
  const [userSec = 0, systemSec = 0, peakKiB = 0] = (await readFile(report, 'utf8')).split(' ').map(Number);
  return { cpuSec: userSec + systemSec, peakMB: (peakKiB * 1024) / 1e6 };
}
