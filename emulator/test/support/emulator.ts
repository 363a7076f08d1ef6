import { onTestFinished } from 'vitest';
import { startEmulator } from '../../src/index.ts';

/** An emulator that is closed when the test ends. */
export async function emulatorForTest(options = {}) {
  const emulator = await startEmulator(options);
  onTestFinished(() => emulator.close());
  return emulator;
}
