import { type Address, addressOf } from '../address.ts';
import { Board } from '../boards/board.ts';
import type { Feed } from '../feed.ts';
import type { Exchange } from './exchange.ts';

const TRICKLE_INTERVAL_MS = 50;
const UNCACHED = { maxAgeSec: 0, sharedMaxAgeSec: 0, ageSec: 0 };

export interface Fault {
  kind: FaultKind;
  /** Spoils only this URL or path, whatever the query. By default it spoils any. */
  url?: string;
  /** How many requests it spoils: 1 by default, Infinity until `clear()`. */
  times?: number;
  /** For `server-error`: 503 by default. */
  status?: number;
  /** For `rate-limit`: without it there is no Retry-After header. */
  retryAfterSec?: number;
  /** For `bad-row`: null by default. */
  row?: unknown;
}

export type FaultKind = keyof typeof MISBEHAVIOURS;

type Misbehaviour = (
  exchange: Exchange,
  context: { feed: Feed; count: number; status?: number; retryAfterSec?: number; row?: unknown },
) => void | Promise<void>;

// Only `bad-row` and `absurd-timestamp` deliver a new board, so only they move a feed that steps by request.
const MISBEHAVIOURS = {
  hang: () => {},

  trickle: async (exchange, { feed, count }) => {
    const body = await exchange.beginBoard(feed.current(count), UNCACHED);
    const { response } = exchange;
    let sent = 0;
    const timer = setInterval(() => {
      // The last byte is held back, so that even a tiny board never arrives.
      if (response.destroyed || sent === body.length - 1) clearInterval(timer);
      else response.write(body.subarray(sent, ++sent));
    }, TRICKLE_INTERVAL_MS);
  },

  'cut-off': async (exchange, { feed, count }) => {
    const body = await exchange.beginBoard(feed.current(count), UNCACHED);
    exchange.response.write(body.subarray(0, body.length >> 1), () => exchange.response.destroy());
  },

  'server-error': (exchange, { status = 503 }) =>
    exchange.sendApiError(status, `The request to ${exchange.echoedUrl} failed.`),

  'rate-limit': (exchange, { retryAfterSec }) =>
    exchange.sendApiError(
      429,
      'Rate limit is exceeded.',
      retryAfterSec === undefined ? {} : { 'Retry-After': retryAfterSec },
    ),

  'refused-key': (exchange) => exchange.refuseKey(),

  html: (exchange) => {
    const url = exchange.echoedUrl.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
    exchange.send(200, 'text/html', `<!DOCTYPE html><title>Unavailable</title><p>${url} is unavailable.`);
  },

  string: (exchange) => exchange.sendJson(200, `No data for ${exchange.echoedUrl}`),

  empty: (exchange) => exchange.sendBoard(Board.of('an empty board', []), UNCACHED),

  older: (exchange, { feed, count }) => exchange.sendBoard(feed.older(count), UNCACHED),

  'bad-row': (exchange, { feed, count, row = null }) => {
    const board = feed.serve(count);
    const rows: unknown[] = board.rows();
    return exchange.sendBoard(Board.of(board.name, rows.toSpliced(rows.length >> 1, 0, row)), UNCACHED);
  },

  'absurd-timestamp': (exchange, { feed, count }) => {
    const board = feed.serve(count);
    const [first, ...rest] = board.rows();
    const rows = [{ ...first, timestamp: '9999-12-31T23:59:59.9999999Z' }, ...rest];
    return exchange.sendBoard(Board.of(board.name, rows), UNCACHED);
  },
} satisfies Record<string, Misbehaviour>;

export const FAULT_KINDS = Object.keys(MISBEHAVIOURS) as FaultKind[];

/** Faults wait in line, and each request takes the first that is meant for it. */
export class Faults {
  #waiting: { fault: Fault; feedName?: string; timesLeft: number }[] = [];

  add(kindOrFault: FaultKind | Fault): void {
    const fault = typeof kindOrFault === 'string' ? { kind: kindOrFault } : kindOrFault;
    if (!FAULT_KINDS.includes(fault.kind)) {
      throw new Error(`There is no fault "${fault.kind}". The kinds are: ${FAULT_KINDS.join(', ')}.`);
    }
    const timesLeft = fault.times ?? 1;
    if (timesLeft > 0)
      this.#waiting.push({ fault, feedName: fault.url && addressOf(fault.url).name, timesLeft });
  }

  clear(): void {
    this.#waiting = [];
  }

  take({ name }: Address): Fault | undefined {
    const index = this.#waiting.findIndex(({ feedName = name }) => feedName === name);
    const first = this.#waiting[index];
    if (first && --first.timesLeft <= 0) this.#waiting.splice(index, 1);
    return first?.fault;
  }
}

export async function misbehave(fault: Fault, exchange: Exchange, feed: Feed, count: number): Promise<void> {
  const misbehaviour: Misbehaviour = MISBEHAVIOURS[fault.kind];
  await misbehaviour(exchange, { ...fault, feed, count });
}
