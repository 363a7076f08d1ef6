import type { Position } from '../../stream-message.ts';
import { type History, messagesSeenIn, type Step } from '../history.ts';

const MAX_STEPS = 14;
const MAX_RUNS = 12;

/** The last steps of a history that bear on one partition, in words. */
export function narrate(history: History, partition: number): string[] {
  return history.flatMap((step) => describe(step, partition) ?? []).slice(-MAX_STEPS);
}

/** In the order given, with each unbroken run as a range. */
export function listOffsets(offsets: number[]): string {
  const runs: { first: number; last: number }[] = [];
  for (const offset of offsets) {
    const run = runs.at(-1);
    if (run?.last === offset - 1) run.last = offset;
    else runs.push({ first: offset, last: offset });
  }
  const ranges = runs
    .slice(0, MAX_RUNS)
    .map(({ first, last }) => (first === last ? first : `${first}-${last}`));
  const more = runs.length > MAX_RUNS ? ' and more' : '';
  return `${offsets.length === 1 ? 'offset' : 'offsets'} ${ranges.join(', ')}${more}`;
}

function describe(step: Step, partition: number): string | undefined {
  const positions: Position[] = 'positions' in step ? step.positions : messagesSeenIn(step);
  const here = positions.filter((position) => position.partition === partition).map(({ offset }) => offset);
  const ifAny = (text: string) => (here.length > 0 ? text : undefined);
  const offsets = listOffsets(here);
  switch (step.type) {
    case 'write':
      return ifAny(`a write was acknowledged at ${offsets}`);
    case 'delivery':
      return ifAny(`${step.member} received ${offsets}`);
    case 'commit':
      return ifAny(`${step.member} committed through ${offsets}: ${step.outcome}`);
    case 'position':
      return ifAny(`the service gave ${here[0] === -1 ? 'nothing' : offsets} as committed by ${step.group}`);
    case 'reset':
      return `${step.group} was moved to the first message`;
    case 'drained':
      return `${step.group} found nothing more to read`;
    case 'audit':
      return `a read outside any group found ${ifAny(offsets) ?? 'nothing'}`;
    case 'action':
      return step.text;
  }
}
