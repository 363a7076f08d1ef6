import { pino } from 'pino';
import { DataFolder, StorageError } from '../../src/log/index.ts';
import { openService } from '../../src/streams/index.ts';
import { FakeDisk } from '../log/support/fake-disk.ts';

/** Which calls fail, given the number of the first. */
export const FAILURES = {
  'one call fails': (first: number, number: number) => number === first,
  'three calls fail': (first: number, number: number) => number >= first && number < first + 3,
  'the disk dies': (first: number, number: number) => number >= first,
};

/** Runs the trial with the failure at the first call of the disk, then the second, and so on to the last. */
export async function atEveryCall(failure: keyof typeof FAILURES, trial: (disk: FakeDisk) => Promise<void>) {
  for (let first = 1; ; first++) {
    const disk = new FakeDisk(first + Number(process.env.SEED ?? 0) * 1e6);
    disk.fails = ({ number }) => FAILURES[failure](first, number);
    await trial(disk).catch((error) => {
      error.message = `When ${failure} at call ${first}: ${error.message}`;
      throw error;
    });
    if (disk.callCount < first) return first - 1;
  }
}

/** Whether the step was acknowledged. A failing disk must show as a StorageError and as nothing else. */
export async function succeeds(step: Promise<unknown>) {
  try {
    await step;
    return true;
  } catch (error) {
    if (error instanceof StorageError) return false;
    throw error;
  }
}

/** The streams layer on a fake disk. Real time stands still. */
export async function serviceOn(disk: FakeDisk, options = {}) {
  const folder = await DataFolder.open({ path: '/data', disk, warn: () => {} });
  const logger = pino({ level: 'silent' });
  const realNowMs = () => Date.UTC(2026, 0, 1);
  const service = await openService({ folder, profile: 'open', logger, realNowMs, ...options });
  return { service, close: () => service.close().then(() => folder.close()) };
}
