import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { Board, type Row } from './boards/board.ts';
import { replayedBoards } from './boards/replayed.ts';
import { simulatedBoards } from './boards/simulated.ts';
import { MAX_ROWS } from './buses/arrivals.ts';
import { BOARD_INTERVAL_MS, Clock } from './clock.ts';
import { Feed } from './feed.ts';
import { Exchange } from './http/exchange.ts';
import { type FaultKind, Faults, misbehave } from './http/faults.ts';

const ARRIVALS_PATH = /^\/Mode\/[^/]+\/Arrivals\/?$/i;

export interface SimulatorOptions {
  host?: string;
  /** A free one by default. */
  port?: number;
  /** The number of stops, and so of rows when the request has no `count`. */
  size?: number;
  seed?: number;
  /** The first board's time: now by default. */
  startAt?: Date;
  /** Simulated seconds per real second. By default 0: the clock moves only when it is stepped. */
  speed?: number;
  /** Steps to the next board each time that one has been served this often. */
  requestsPerBoard?: number;
  /** Serves this folder's JSON files, one per request, instead of simulated buses. */
  replayDir?: string;
  /** Refuses any other key. A request without one passes, as on TfL. */
  appKey?: string;
  onRequest?: (request: AnsweredRequest) => void;
}

export interface AnsweredRequest {
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  status: number;
  board: Board | undefined;
  fault: FaultKind | undefined;
}

export interface Simulator {
  /** The value for TFL_BASE_URL. */
  url: string;
  port: number;
  /** How many requests have come in. */
  readonly requestCount: number;
  faults: Pick<Faults, 'add' | 'clear'>;
  /** Moves the clock forward, by default to the next board. */
  advance(ms?: number): void;
  /** The rows of the current board, as a request with this `count` gets them. */
  board(count?: number): Row[];
  /** Serves exactly these rows from now on. With no argument, goes back to its own boards. */
  pin(rows?: unknown[]): void;
  close(): Promise<void>;
}

export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const { host = '127.0.0.1' } = options;
  const feed = openFeed(options);
  const faults = new Faults();
  let requestCount = 0;

  async function answer(exchange: Exchange): Promise<FaultKind | undefined> {
    const countText = exchange.query.get('count') ?? '1';
    if (exchange.request.method !== 'GET' || !ARRIVALS_PATH.test(exchange.path)) {
      exchange.sendApiError(404, 'The simulator serves only GET /Mode/{mode}/Arrivals.');
    } else if (!/^(-1|\d{1,9})$/.test(countText)) {
      exchange.sendApiError(400, `The value '${countText}' is not valid for count.`);
    } else if (options.appKey && exchange.appKey !== undefined && exchange.appKey !== options.appKey) {
      exchange.refuseKey();
    } else {
      const fault = faults.take();
      if (fault) await misbehave(fault, exchange, feed, Number(countText));
      else await exchange.sendBoard(feed.serve(Number(countText)), feed.clock.freshness());
      return fault?.kind;
    }
  }

  const server = createServer(async (request, response) => {
    requestCount++;
    const exchange = new Exchange(request, response);
    const fault = await answer(exchange).catch(
      (error: Error) => void exchange.sendApiError(500, error.message),
    );
    const { path, query, board } = exchange;
    options.onRequest?.({ path, query, headers: request.headers, status: response.statusCode, board, fault });
  });
  await once(server.listen(options.port ?? 0, host), 'listening');
  const { port } = server.address() as AddressInfo;

  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    port,
    get requestCount() {
      return requestCount;
    },
    faults,
    advance: (ms = BOARD_INTERVAL_MS) => feed.clock.advance(ms),
    board: (count = 1) => feed.current(count).rows(),
    pin(rows) {
      feed.pinned = rows && Board.of('a pinned board', rows);
    },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function openFeed(options: SimulatorOptions): Feed {
  const { size = 200, seed = 1, startAt = new Date(), speed = 0, requestsPerBoard, replayDir } = options;
  if (replayDir !== undefined)
    return new Feed(replayedBoards(replayDir), new Clock(0), requestsPerBoard ?? 1);
  if (!Number.isInteger(size) || size < 1 || size > MAX_ROWS) {
    throw new RangeError(`The size must be a whole number from 1 to ${MAX_ROWS}, not ${size}.`);
  }
  return new Feed(simulatedBoards(seed, size, startAt), new Clock(speed), requestsPerBoard);
}
