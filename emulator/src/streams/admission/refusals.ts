import type { Logger } from 'pino';
import { Repeats } from '../../repeats.ts';
import type { Stream } from '../catalog/resources.ts';
import type { Clock } from '../clock.ts';
import { type ErrorKind, StreamingError } from '../errors.ts';
import type { Events } from '../events.ts';
import type { Via } from './call.ts';

const MAX_KEPT = 100;
const MAX_EXPLANATION_LENGTH = 1000;
/** A client that retries in a loop gets one log line this often. */
const REPEAT_QUIET_MS = 10_000;

export interface Refusal {
  /** `failure` is the emulator's own, such as a full disk. */
  kind: ErrorKind | 'failure';
  via: Via;
  operation: string;
  streamId?: string;
  streamName?: string;
  explanation: string;
  lastAtMs: number;
  times: number;
}

interface RefusedCall {
  via: Via;
  operation: string;
  stream?: Stream;
}

/** Clients get OCI's terse answers. The reasons go here: to the log, and to the console. */
export class Refusals {
  readonly #recent = new Map<string, Refusal>();
  readonly #repeats = new Repeats(REPEAT_QUIET_MS, () => this.clock.steadyMs());
  readonly #throttlesByStream = new Map<string, number>();
  /** Since the start, by kind. */
  readonly totals = new Map<Refusal['kind'], number>();

  constructor(
    private readonly clock: Clock,
    private readonly logger: Logger,
    events: Events,
  ) {
    events.on('stream-removed', (stream) => this.#throttlesByStream.delete(stream.uuid));
    events.on('reset', () => this.clear());
  }

  note(error: Error, call: RefusedCall): void {
    const kind = error instanceof StreamingError ? error.kind : 'failure';
    this.totals.set(kind, (this.totals.get(kind) ?? 0) + 1);
    const { stream } = call;
    if (kind === 'throttled' && stream)
      this.#throttlesByStream.set(stream.uuid, this.throttlesOf(stream) + 1);
    // A fault was listed when it fired.
    if (kind !== 'injected')
      this.#list(kind, error instanceof StreamingError ? error.explanation : error.message, call);
  }

  /** Most faults refuse nothing, and would otherwise leave no trace. */
  noteFault(effect: string, call: RefusedCall): void {
    this.#list('injected', effect, call);
  }

  /** Empties the list. The counters go on. */
  clear(): void {
    this.#recent.clear();
  }

  #list(kind: Refusal['kind'], text: string, { via, operation, stream }: RefusedCall): void {
    const explanation = printable(text);
    const key = `${via} ${operation} ${stream?.uuid} ${explanation}`;
    const times = (this.#recent.get(key)?.times ?? 0) + 1;
    if (this.#repeats.isWorthTelling(key)) {
      this.logger[kind === 'failure' ? 'error' : 'warn'](
        { kind, via, operation, stream: stream?.name, times },
        explanation,
      );
    }

    const about = { via, operation, streamId: stream?.id, streamName: stream?.name };
    this.#recent.delete(key);
    this.#recent.set(key, { kind, ...about, explanation, lastAtMs: this.clock.now(), times });
    for (const oldest of this.#recent.keys()) {
      if (this.#recent.size <= MAX_KEPT) break;
      this.#recent.delete(oldest);
    }
  }

  /** Newest first. Repeats are counted in one entry. */
  recent(): Refusal[] {
    return [...this.#recent.values()].reverse();
  }

  throttlesOf(stream: Stream): number {
    return this.#throttlesByStream.get(stream.uuid) ?? 0;
  }
}

/** Explanations quote clients' text, and end up on a terminal. */
function printable(text: string): string {
  return text.slice(0, MAX_EXPLANATION_LENGTH).replace(/\p{Cc}/gu, '\uFFFD');
}
