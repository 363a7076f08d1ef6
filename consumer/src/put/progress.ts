import prettyBytes from 'pretty-bytes';
import type { Tally } from './writer.ts';

const LOG_INTERVAL_MS = 10_000;
const CLEAR_LINE = '\r\x1b[K';

export function describeTally({ messages, bytes }: Tally): string {
  return `${messages.toLocaleString('en')} ${messages === 1 ? 'message' : 'messages'} (${prettyBytes(bytes)})`;
}

/** On a terminal, one line that is rewritten. Elsewhere, a line every ten seconds. */
export class ProgressLine {
  #shown = { messages: 0, atMs: performance.now() };

  constructor(private readonly output: NodeJS.WriteStream) {}

  show(done: Tally, total?: Tally): void {
    const { isTTY } = this.output;
    const isDue = isTTY || performance.now() - this.#shown.atMs >= LOG_INTERVAL_MS;
    if (!isDue || done.messages === this.#shown.messages) return;
    this.#shown = { messages: done.messages, atMs: performance.now() };
    const share = total ? `, ${Math.floor((100 * done.messages) / total.messages)}%` : '';
    const line = `Written so far: ${describeTally(done)}${share}`;
    this.output.write(isTTY ? CLEAR_LINE + line : `${line}\n`);
  }

  clear(): void {
    if (this.output.isTTY) this.output.write(CLEAR_LINE);
  }
}
