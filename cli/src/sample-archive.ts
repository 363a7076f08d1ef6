import { existsSync, readdirSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger, parseSettings, type Variables } from '@headway/common';
import { archive } from '@headway/consumer/archive';
import { startEmulator } from '@headway/emulator';
import { runProducer } from '@headway/producer';
import { startSimulator } from '@headway/simulator';
import { print } from './print.ts';

const HOURS = 3;
const BOARDS_PER_HOUR = 120;
/** Four lines, with 40 stops each way. */
const STOPS = 320;

/** Runs the last few hours of simulated buses through the producer and the emulator, into a new archive. */
export async function makeSampleArchive(dir: string, signal: AbortSignal): Promise<void> {
  if (existsSync(dir) && readdirSync(dir).some((name) => name.startsWith('date='))) {
    throw new Error(`${dir} already holds an archive. Delete it, or name a new folder.`);
  }
  const startAt = new Date(Date.now() - HOURS * 3_600_000);
  const simulator = await startSimulator({ size: STOPS, requestsPerBoard: 1, startAt });
  // OCI's limits would make this take minutes.
  const emulator = await startEmulator({ profile: 'open', streams: ['tfl-stream-pool/tfl-arrivals'] });
  const stateDir = await mkdtemp(join(tmpdir(), 'headway-demo-'));
  try {
    await runPipeline({ ...emulator.env(), TFL_BASE_URL: simulator.url, STATE_DIR: stateDir }, dir, signal);
  } finally {
    await Promise.all([simulator.close(), emulator.close(), rm(stateDir, { recursive: true, force: true })]);
  }
}

async function runPipeline(variables: Variables, dir: string, signal: AbortSignal): Promise<void> {
  const settings = parseSettings({ ...variables, TFL_COUNT: '-1', POLL_INTERVAL_SEC: '0' }, ['kafka']);
  const context = { settings, logger: createLogger('warn'), signal };

  await print(`Publishing ${HOURS} hours of simulated buses at ${STOPS} stops, as fast as they will go.\n`);
  let boardCount = 0;
  const onPoll = () =>
    ++boardCount % BOARDS_PER_HOUR === 0 &&
    print(`  Hour ${boardCount / BOARDS_PER_HOUR} is in the stream.\n`);
  await runProducer({ ...context, polls: HOURS * BOARDS_PER_HOUR, onPoll });
  signal.throwIfAborted();

  await print(`Archiving the stream in ${dir}.\n`);
  await archive({ ...context, dir, group: 'headway-archive', untilIdle: true });
  signal.throwIfAborted();
  await print('Done. `headway report` on that folder, with `--html report.html`, now makes the page.\n');
}
