import type { Cache } from './cache.ts';

/** `reset` is fresh too: the board's clock replaces one that no longer applies. */
export type Verdict = 'fresh' | 'reset' | 'repeated' | 'older' | 'empty';

const PATIENCE_MS = 5 * 60_000;

/** TfL's caches repeat boards and serve old ones. Publishing those would move buses backwards. */
export class Freshness {
  /** The current run of boards that are older than the last fresh one. */
  #behind: { sinceMs: number; clockMs: number; advancedAtMs: number } | undefined;

  judge(board: { url: string; clockMs?: number }, { lastBoard, isFinished, nowMs }: Cache): Verdict {
    if (board.clockMs === undefined) return 'empty';
    const isSameSource = board.url === lastBoard?.url;
    if (isSameSource && board.clockMs < lastBoard.clockMs && !this.#isNewClock(board.clockMs, nowMs)) {
      return 'older';
    }
    this.#behind = undefined;
    if (!lastBoard) return 'fresh';
    if (!isSameSource || board.clockMs < lastBoard.clockMs) return 'reset';
    // A board stays fresh until all of it has got through.
    return board.clockMs > lastBoard.clockMs || !isFinished ? 'fresh' : 'repeated';
  }

  /** Boards that advance for five minutes, yet stay older, show that the clock we hold is the wrong one. */
  #isNewClock(clockMs: number, nowMs: number): boolean {
    const behind = this.#behind;
    if (behind && clockMs > behind.clockMs) {
      this.#behind = { ...behind, clockMs, advancedAtMs: nowMs };
      return nowMs - behind.sinceMs >= PATIENCE_MS;
    }
    if (!behind || nowMs - behind.advancedAtMs >= PATIENCE_MS) {
      this.#behind = { sinceMs: nowMs, clockMs, advancedAtMs: nowMs };
    }
    return false;
  }
}
