import { styleText } from 'node:util';
import { createLogger, type Logger, terminalText } from '@headway/common';

type Style = Parameters<typeof styleText>[0];

const LABEL_WIDTH = 11;

/** Colours the text on a terminal that wants colour. */
export function styled(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

export function say(...lines: string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`);
}

/** A label in the margin, with its lines beside it. */
export function labelled(label: string, ...lines: string[]): string {
  const margin = (index: number) => (index === 0 ? label : '').padEnd(LABEL_WIDTH);
  return lines.map((line, index) => `  ${styled('cyan', margin(index))}${line}`).join('\n');
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function figure(count: number): string {
  return count.toLocaleString('en');
}

/** The parts' own log lines are part of the show: the [POLL] lines stand out, and so does trouble. */
export function screenLogger(lowest: 'info' | 'warn'): Logger {
  return createLogger(lowest, {
    write(entry) {
      const { level, msg } = JSON.parse(entry);
      const text = terminalText(String(msg));
      if (text.startsWith('[POLL]')) say('', styled('bold', text));
      else if (level !== 'info') say(styled('yellow', `  ! ${text}`));
      else if (text.startsWith('Sent ')) say(styled('dim', `  ${text}`));
    },
  });
}
