import { setTimeout } from 'node:timers/promises';

/** Doubles with each failure up to a limit. Jitter keeps many clients from returning all at once. */
export function backoffMs(failures: number, startSec: number, maxSec: number): number {
  const doubledSec = startSec * 2 ** Math.min(failures - 1, 30);
  return Math.min(doubledSec * (1 + Math.random() / 4), maxSec) * 1000;
}

/** Waits, but no longer than until the signal. */
export async function pause(durationMs: number, signal?: AbortSignal): Promise<void> {
  // A timer can fire a little early by `performance.now()`, which the callers then consult.
  await setTimeout(durationMs > 0 ? Math.ceil(durationMs) + 2 : 0, undefined, { signal }).catch(() => {});
}
