import type { Board, BoardSource } from './boards/board.ts';
import { BOARD_INTERVAL_MS, type Clock } from './clock.ts';

/** Decides which board a request gets, and keeps the latest, as TfL's cache does. */
export class Feed {
  /** Served in place of the source's boards while it is set. */
  pinned: Board | undefined;
  #latest: { number: number; count: number; board: Board } | undefined;
  #servedCount = 0;
  #servedNumber = 0;

  constructor(
    private readonly source: BoardSource,
    readonly clock: Clock,
    private readonly requestsPerBoard = Number.POSITIVE_INFINITY,
  ) {}

  current(count: number): Board {
    if (this.pinned) return this.pinned;
    const number = this.clock.boardNumber();
    if (this.#latest?.number !== number || this.#latest.count !== count) {
      this.#latest = { number, count, board: this.source(number, count) };
    }
    return this.#latest.board;
  }

  /** The clock steps before a request, not after it, so `current` is still what the client last got. */
  serve(count: number): Board {
    if (this.#servedCount > 0 && this.#servedCount % this.requestsPerBoard === 0) {
      this.clock.advance(BOARD_INTERVAL_MS);
    }
    this.#servedCount++;
    this.#servedNumber = this.clock.boardNumber();
    return this.current(count);
  }

  /** The board before the one last served. */
  older(count: number): Board {
    return this.source(this.#servedNumber - 1, count);
  }
}
