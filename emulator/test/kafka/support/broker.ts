import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { startEmulator } from '../../../src/index.ts';

export const TOPIC = 'events';

/** An emulator with one stream, and what it has logged. */
export async function startBroker({ partitions = 1, ...options } = {}) {
  const lines = [];
  const logger = pino({}, { write: (line) => lines.push(JSON.parse(line).msg) });
  const streams = [`pool/${TOPIC}:${partitions}`];
  const emulator = await startEmulator({ ephemeral: !options.dataDir, streams, logger, ...options });
  onTestFinished(() => emulator.close());
  return { emulator, env: emulator.env('pool'), log: () => lines.join('\n') };
}
