import { setTimeout as sleep } from 'node:timers/promises';
import type { EmulatorProcess } from '../programs/emulator.ts';
import { call } from './http.ts';

const PROBE_EVERY_MS = 5;

/** Calls the emulator's control API, and gives the reply's JSON. */
export async function control({ endpoint }: EmulatorProcess, method: string, path: string, body?: object) {
  const { text } = await call(`${endpoint}/_emulator/${path}`, JSON.stringify(body), {}, method);
  return text === '' ? undefined : JSON.parse(text);
}

/** The longest that another client waits for an answer while the work goes on. */
export async function longestStallMs(
  emulator: EmulatorProcess,
  work: () => Promise<unknown>,
): Promise<number> {
  let isWorking = true;
  let longestMs = 0;
  async function probe() {
    while (isWorking) {
      const startedMs = performance.now();
      await control(emulator, 'GET', 'clock');
      longestMs = Math.max(longestMs, performance.now() - startedMs);
      await sleep(PROBE_EVERY_MS);
    }
  }
  await Promise.all([
    probe(),
    work().finally(() => {
      isWorking = false;
    }),
  ]);
  return longestMs;
}
