import { vi } from 'vitest';
import { emulatorForTest } from '../../support/emulator.ts';
import { connect } from './sdk.ts';

/** Leaves `clock.advance` as the only way that time passes, so rates and timeouts are exact. */
export function stopRealTime() {
  vi.useFakeTimers({ toFake: ['Date', 'hrtime'] });
}

/** An emulator for one test, with Oracle's clients aimed at it. */
export async function emulatorWithSdk({ retries, ...options } = {}) {
  stopRealTime();
  const emulator = await emulatorForTest({ ephemeral: !options.dataDir, ...options });
  return { emulator, oci: connect({ endpoint: emulator.endpoint, retries }) };
}
