import { type Address, addressOf } from './address.ts';
import { type Board, type BoardSource, type Series, selected } from './boards/board.ts';
import type { Clock } from './clock.ts';

/** Each keeps a board, and lines can be listed in endless ways. */
const MAX_FEEDS = 1000;
const BUSES = addressOf('/Mode/bus/Arrivals');

/** What a response may say about caching, in real seconds. */
export interface Freshness {
  maxAgeSec: number;
  sharedMaxAgeSec: number;
  ageSec: number;
}

/** Decides which board a request to one URL gets, and keeps the latest, as TfL's cache does. */
export class Feed {
  #latest: { number: number; count: number; board: Board } | undefined;
  #servedCount = 0;
  #servedNumber = 0;

  constructor(
    private readonly series: Series,
    private readonly pinned: () => Board | undefined,
    private readonly clock: Clock,
    private readonly requestsPerBoard: number,
  ) {}

  current(count: number): Board {
    const pinned = this.pinned();
    if (pinned) return pinned;
    const number = this.#number();
    if (this.#latest?.number !== number || this.#latest.count !== count) {
      this.#latest = { number, count, board: this.series.board(number, count) };
    }
    return this.#latest.board;
  }

  serve(count: number): Board {
    this.#servedCount++;
    this.#servedNumber = this.#number();
    return this.current(count);
  }

  /** The board before the one last served. */
  older(count: number): Board {
    return this.series.board(this.#servedNumber - 1, count);
  }

  freshness(): Freshness {
    const { clock } = this;
    const { maxAgeMs, sharedMaxAgeMs, ageMs } = this.series.turnAt(clock.elapsedMs);
    return {
      maxAgeSec: clock.realSec(maxAgeMs),
      sharedMaxAgeSec: clock.realSec(sharedMaxAgeMs),
      ageSec: clock.realSec(ageMs),
    };
  }

  /** A step is taken before a request, not after it, so `current` is still what the client last got. */
  #number(): number {
    const steps = Math.floor(Math.max(this.#servedCount - 1, 0) / this.requestsPerBoard);
    return this.series.turnAt(this.clock.elapsedMs).number + steps;
  }
}

/** A feed for each URL that has been asked for, and the boards that are pinned over them. */
export class Feeds {
  readonly #feeds = new Map<string, Feed>();
  readonly #pinnedByFeed = new Map<string, Board>();
  #pinnedForAll: Board | undefined;

  constructor(
    private readonly source: BoardSource,
    readonly clock: Clock,
    private readonly requestsPerBoard = Number.POSITIVE_INFINITY,
  ) {}

  at(address: Address): Feed {
    const known = this.#feeds.get(address.name);
    if (known) return known;
    const feed = new Feed(
      this.#series(address),
      () => this.#pinned(address),
      this.clock,
      this.requestsPerBoard,
    );
    const [oldest = ''] = this.#feeds.keys();
    if (this.#feeds.size >= MAX_FEEDS) this.#feeds.delete(oldest);
    this.#feeds.set(address.name, feed);
    return feed;
  }

  /** With neither a board nor an address, it releases every pin. */
  pin(board: Board | undefined, address: Address | undefined): void {
    if (!address) this.#pinnedForAll = board;
    if (address && board) this.#pinnedByFeed.set(address.name, board);
    else if (address) this.#pinnedByFeed.delete(address.name);
    else if (!board) this.#pinnedByFeed.clear();
  }

  #pinned(address: Address): Board | undefined {
    const forAll = this.#pinnedForAll;
    return this.#pinnedByFeed.get(address.name) ?? (forAll && selected([forAll], address));
  }

  /** A pinned board may have ids that the source does not know. They are refused again once it is released. */
  #series(address: Address): Series {
    if (!this.#pinned(address)) return this.source(address);
    return {
      turnAt: (elapsedMs) => this.source(BUSES).turnAt(elapsedMs),
      board: (number, count) => this.source(address).board(number, count),
    };
  }
}
