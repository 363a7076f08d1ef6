import { type SimulatorOptions, startSimulator } from '@headway/simulator';
import { PYTHON } from '../peers.ts';
import { requireCount } from '../rounds.ts';
import type { Scope } from '../scope.ts';
import { type Cost, costOf } from './cost.ts';
import { HEADWAY, Program, type ProgramOptions, ROOT } from './process.ts';

export const POLLERS = {
  headway: [...HEADWAY, 'produce'],
  script: [PYTHON, `${ROOT}bench/python/poller.py`],
};

export interface PollerRun extends Omit<ProgramOptions, 'cwd'> {
  command: string[];
  polls: number;
  source: SimulatorOptions;
}

/** Runs a poller without pauses, in an empty folder, on a simulator of its own. */
export async function runPoller(
  scope: Scope,
  { command, polls, source, env, onLine }: PollerRun,
): Promise<void> {
  const simulator = await startSimulator({ requestsPerBoard: 1, ...source });
  scope.defer(() => simulator.close());
  await new Program(scope, [...command, `--polls=${polls}`], {
    cwd: await scope.folder(),
    env: { ...env, TFL_BASE_URL: simulator.url, POLL_INTERVAL_SEC: '0' },
    onLine,
  }).succeeded();
  requireCount('requests for a board', simulator.requestCount, polls);
}

export function costOfPoller(scope: Scope, run: PollerRun): Promise<Cost> {
  return costOf(scope, run.command, (command) => runPoller(scope, { ...run, command }));
}
