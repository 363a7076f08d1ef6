import { hideSecrets, type Logger, parseSettings } from '@headway/common';
import type { Via } from '../stream-message.ts';
import type { Step } from './history.ts';
import { judge, type Verdict } from './judge/judge.ts';
import type { MemberCommand } from './members/member.ts';
import type { Scenario } from './scenarios.ts';
import type { Target } from './target.ts';
import { Trial } from './trial.ts';

/** Several times what the slowest scenario needs. */
const DEADLINE_MS = 90_000;

export interface Run {
  scenario: Scenario;
  via: Via;
}

export interface RunContext {
  command: MemberCommand;
  groupPrefix: string;
  logger: Logger;
  signal: AbortSignal;
}

export interface ScenarioReport extends Verdict {
  name: string;
  via: Via;
  ok: boolean;
  claim: string;
  /** Why the scenario could not be played to its end. What it got through is judged all the same. */
  error?: string;
}

export function reportOn({ scenario, via }: Run, history: Step[], error?: string): ScenarioReport {
  const verdict = judge(history);
  const ok = error === undefined && verdict.findings.length === 0;
  return { name: scenario.name, via, ok, claim: scenario.claim, ...verdict, error };
}

export async function runScenario(run: Run, target: Target, context: RunContext): Promise<ScenarioReport> {
  const history: Step[] = [];
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), DEADLINE_MS);
  try {
    await play(run, target, history, {
      ...context,
      signal: AbortSignal.any([context.signal, deadline.signal]),
    });
    return reportOn(run, history);
  } catch (error) {
    if (context.signal.aborted) return reportOn(run, history, 'Interrupted');
    if (deadline.signal.aborted) return reportOn(run, history, explainTimeout(history));
    return reportOn(run, history, hideSecrets((error as Error).message));
  } finally {
    clearTimeout(timer);
  }
}

async function play(
  { scenario, via }: Run,
  target: Target,
  history: Step[],
  context: RunContext,
): Promise<void> {
  const reading = {
    ...context,
    // The scenarios cause trouble on purpose, so the clients' warnings are only noise.
    logger: context.logger.isLevelEnabled('debug')
      ? context.logger
      : context.logger.child({}, { level: 'silent' }),
    settings: parseSettings(target.variables, [via]),
    isUnsigned: target.isUnsigned,
  };
  const stream =
    via === 'kafka'
      ? await (await import('./streams/kafka-scratch.ts')).openKafkaScratch(reading)
      : (await import('./streams/rest-scratch.ts')).openRestScratch(reading);
  const trial = new Trial({
    ...reading,
    via,
    target,
    stream,
    history,
    groupPrefix: `${context.groupPrefix}-${via}`,
  });
  try {
    await scenario.run(trial);
    await trial.finish();
  } finally {
    await trial.close();
    await stream.close();
  }
}

function explainTimeout(history: Step[]): string {
  const lastAction = history.findLast((step) => step.type === 'action');
  const when = lastAction ? ` after ${lastAction.text}` : '';
  return `Not finished within ${DEADLINE_MS / 1000} s: it stalled${when}. LOG_LEVEL=debug shows what the clients met.`;
}
