import { setTimeout as sleep } from 'node:timers/promises';
import { instantMs, isRemoval, type Message, type Prediction, terminalText } from '@headway/common';
import { counted, figure, say, styled } from './screen.ts';

const LINES_PER_POLL = 4;
const LINE_PAUSE_MS = 250;

const KINDS = {
  new: { mark: '+', colour: 'green' },
  changed: { mark: '~', colour: 'yellow' },
  gone: { mark: '-', colour: 'red' },
} as const;

type Kind = keyof typeof KINDS;

/** Counts the messages consumed since the last poll, and keeps a few of each kind to show. */
export class Changes {
  #counts = { new: 0, changed: 0, gone: 0 };
  #examples: { rank: number; line: string }[] = [];

  /** `before` is what the consumer's board held for this prediction. */
  add(message: Message, before: Message | undefined): void {
    const kind = isRemoval(message) ? 'gone' : before ? 'changed' : 'new';
    const rank = this.#counts[kind]++;
    if (rank < LINES_PER_POLL) this.#examples.push({ rank, line: describeChange(kind, message, before) });
  }

  /** Prints the examples at a pace that can be read, unless the demo is stopping, and starts afresh. */
  async show(signal: AbortSignal): Promise<void> {
    const counts = Object.entries(this.#counts).filter(([, count]) => count > 0);
    const examples = this.#examples.sort((a, b) => a.rank - b.rank).slice(0, LINES_PER_POLL);
    this.#counts = { new: 0, changed: 0, gone: 0 };
    this.#examples = [];

    const total = counts.reduce((sum, [, count]) => sum + count, 0);
    const kinds = counts.map(([kind, count]) => `${figure(count)} ${kind}`).join(', ');
    const lead = `consumed ${counted(total, 'message')}: ${kinds}${total > examples.length ? ', such as' : ''}`;
    say(styled('dim', `  ${total > 0 ? lead : 'nothing has changed, so there is nothing to consume'}`));
    for (const { line } of examples) {
      if (!signal.aborted) await sleep(LINE_PAUSE_MS);
      say(line);
    }
  }
}

/** The line, where it is bound and the stop, in columns. */
export function describePrediction(row: Prediction): string {
  const line = column(row.lineName ?? row.lineId, 4, 8);
  return `${styled('bold', line)} to ${column(row.destinationName ?? row.towards, 16)} at ${column(row.stationName ?? row.naptanId, 24)}`;
}

function describeChange(kind: Kind, message: Message, before: Message | undefined): string {
  const { mark, colour } = KINDS[kind];
  const news = kind === 'gone' ? 'gone' : countdown(message) + movement(message, before);
  return `  ${styled(colour, mark)} ${describePrediction(message)} ${styled(colour, news)}`;
}

function countdown({ expectedArrival, timestamp }: Message): string {
  const waitSec = secondsBetween(timestamp, expectedArrival);
  if (waitSec === undefined) return 'no time';
  return waitSec < 60 ? 'due' : `${Math.floor(waitSec / 60)} min`;
}

function movement(message: Message, before: Message | undefined): string {
  const movedSec = secondsBetween(before?.expectedArrival, message.expectedArrival);
  return movedSec ? `, ${Math.abs(movedSec)} s ${movedSec > 0 ? 'later' : 'sooner'}` : '';
}

function secondsBetween(from: unknown, to: unknown): number | undefined {
  const [fromMs, toMs] = [instantMs(from), instantMs(to)];
  return fromMs === undefined || toMs === undefined ? undefined : Math.round((toMs - fromMs) / 1000);
}

function column(field: unknown, width: number, maxWidth = width): string {
  const text = terminalText(typeof field === 'string' ? field : '?');
  return text.length > maxWidth ? `${text.slice(0, maxWidth - 1)}…` : text.padEnd(width);
}
