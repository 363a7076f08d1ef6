import { type FreshBoard, judge, type Outline, taken } from '../changes/freshness.ts';

/** Decides which of one feed's boards are saved, and under what time. */
export class FeedRecording {
  #lastFresh: FreshBoard | undefined;
  #lastSaved: { timeMs: number; digest: string | undefined } = { timeMs: -Infinity, digest: undefined };

  /** Gives the time to save it under, or nothing if it holds no news. An empty board has no outline. */
  take(board: Outline | undefined, polledAtMs: number): number | undefined {
    if (board?.digest === this.#lastSaved.digest) return undefined;
    const clockMs = board ? this.#clockOfNews(board) : this.#clockAt(polledAtMs);
    if (clockMs === undefined) return undefined;
    // No two names are the same, and they sort in the order in which the boards came.
    this.#lastSaved = { timeMs: Math.max(clockMs, this.#lastSaved.timeMs + 1), digest: board?.digest };
    return this.#lastSaved.timeMs;
  }

  #clockOfNews(board: Outline): number | undefined {
    const last = this.#lastFresh;
    const verdict = judge(board, last);
    // Where rows are dated one by one, even a board that is not fresh can have some that are.
    if (last && (verdict === 'repeated' || verdict === 'older')) {
      return board.digest !== last.digest && board.newestMs > last.clockMs ? board.clockMs : undefined;
    }
    if (verdict === 'reset') this.#lastSaved.timeMs = -Infinity;
    this.#lastFresh = taken(board, last);
    return board.clockMs;
  }

  #clockAt(nowMs: number): number | undefined {
    return this.#lastFresh && this.#lastFresh.clockMs + nowMs - this.#lastFresh.polledAtMs;
  }
}
