import { setTimeout } from 'node:timers/promises';

/** Doubles with each failure up to a limit. Jitter keeps many clients from returning all at once. */
export function backoffMs(failures: number, startSec: number, maxSec: number): number {
  const doubledSec = startSec * 2 ** Math.min(failures - 1, 30);
  return Math.min(doubledSec * (1 + Math.random() / 4), maxSec) * 1000;
}

/** Waits, but no longer than until the signal. */
export async function pause(durationMs: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(Math.max(Math.ceil(durationMs), 0), undefined, { signal }).catch(() => {});
}
