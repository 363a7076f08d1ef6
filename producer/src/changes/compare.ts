import type { Settings } from '@headway/common';
import type { Board } from './board.ts';
import type { Cache, Held, Step } from './cache.ts';
import type { FreshBoard } from './freshness.ts';
import { type Change, removal } from './message.ts';
import { predictsTheSame } from './row.ts';
import { withoutSetbacks } from './row-times.ts';
import { isWithinTolerance } from './tolerance.ts';

/** Works out the messages that turn what the stream holds into a fresh board. */
export function compare(board: Board, fresh: FreshBoard, cache: Cache, settings: Settings) {
  const upserts = withoutSetbacks(changedRows(board, fresh.clockMs, cache, settings), fresh, cache);

  const isOnBoard = (key: string, held = cache.get(key)) =>
    board.unchanged.has(held) || board.parsed.has(key);
  const absent = cache.ofFeed(fresh.feed).filter((held) => !isOnBoard(held.key, held));
  // A prediction can vanish and return, so it is given one board's grace unless it has surely gone.
  const hasGone = (held: Held) =>
    Math.abs(fresh.number - held.lastBoard.number) > 1 || // it has had its grace
    held.row.expiresAtMs < fresh.clockMs ||
    held.status === 'in doubt' ||
    board.withdrawn.has(held.row.firstKey) ||
    isOnBoard(held.row.firstKey); // a loop's surplus number
  const removals = absent.filter(hasGone).map((held) => removal(held, fresh.clockMs));

  // After a change of settings, a prediction can come from another feed than before.
  const isAnotherFeeds = (key: string) => (cache.get(key)?.lastBoard.feed ?? fresh.feed) !== fresh.feed;
  const adopted = [...board.parsed.keys()].filter(isAnotherFeeds);
  const began: Step = { step: 'began', board: fresh, absent: absent.map(({ key }) => key), adopted };
  // Removals go first, so that keys in doubt cannot pile up while a broker refuses every batch.
  return { began, changes: [...removals, ...upserts] };
}

/** The rows that the stream is not known to hold already. */
export function changedRows(board: Board, clockMs: number, cache: Cache, settings: Settings): Change[] {
  const upserts: Change[] = [];
  for (const [key, row] of board.parsed) {
    const held = cache.get(key);
    const isKnown =
      held?.status === 'settled' &&
      (predictsTheSame(row, held.row) || isWithinTolerance(row, held.row, clockMs, settings));
    if (!isKnown) upserts.push({ kind: 'upsert', key, row });
  }
  return upserts;
}
