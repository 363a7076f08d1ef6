import type { Settings } from '@headway/common';
import type { Board } from './board.ts';
import type { Cache, Held, Step } from './cache.ts';
import { type FreshBoard, PATIENCE_MS } from './freshness.ts';
import { type Change, removal } from './message.ts';
import { predictsTheSame } from './row.ts';
import { isWithinTolerance } from './tolerance.ts';

/** Works out the messages that turn what the stream holds into a fresh board. */
export function compare(board: Board, fresh: FreshBoard, cache: Cache, settings: Settings) {
  let upserts = changedRows(board, fresh.clockMs, cache, settings);
  if (fresh.clockMs === cache.lastBoards.get(fresh.feed)?.clockMs) {
    // Only some rows have moved on, and others may have fallen back.
    upserts = upserts.filter(({ key, row }) => {
      const held = cache.get(key);
      return !(held?.status === 'settled' && row.timestampMs < lastSeenMs(held));
    });
  }

  const isOnBoard = (key: string, held = cache.get(key)) =>
    board.unchanged.has(held) || board.parsed.has(key);
  const absent = cache.where((held) => held.lastBoard.feed === fresh.feed && !isOnBoard(held.key, held));
  // A prediction can vanish and return, so it is given one board's grace unless it has surely gone.
  const hasGone = (held: Held) =>
    Math.abs(fresh.number - held.lastBoard.number) > 1 || // it has had its grace
    held.row.expiresAtMs < fresh.clockMs ||
    held.status === 'in doubt' ||
    board.withdrawn.has(held.row.firstKey) ||
    isOnBoard(held.row.firstKey); // a loop's surplus number
  const removals = absent.filter(hasGone).map((held) => removal(held, fresh.clockMs));

  const isAnotherFeeds = (key: string) => (cache.get(key)?.lastBoard.feed ?? fresh.feed) !== fresh.feed;
  const adopted = [...board.parsed.keys()].filter(isAnotherFeeds);
  const began: Step = { step: 'began', board: fresh, absent: absent.map(({ key }) => key), adopted };
  // Removals go first, so that keys in doubt cannot pile up while a broker refuses every batch.
  return { began, changes: [...removals, ...upserts] };
}

/** A board that is not fresh as a whole can still have rows that are newer than the ones we hold. */
export function newerRows(board: Board, last: FreshBoard, cache: Cache, settings: Settings): Change[] {
  const hasSameClock = board.clock?.clockMs === last.clockMs;
  return changedRows(board, last.clockMs, cache, settings).filter(({ key, row }) => {
    const held = cache.get(key);
    if (held && !(row.timestampMs > lastSeenMs(held))) return false;
    return row.timestampMs > last.clockMs || (hasSameClock && held?.lastBoard.number === last.number);
  });
}

/** Notes how recent each prediction is known to be, though a new timestamp alone is never sent. */
export function noteTimestamps(board: Board, cache: Cache): void {
  const note = (held: Held | undefined, timestampMs = Number.NaN) => {
    if (held && timestampMs > held.row.timestampMs) held.row.timestampMs = timestampMs;
  };
  const { records, timestampsMs } = board.unchanged;
  for (let index = 0; index < records.length; index++) note(records[index], timestampsMs[index]);
  for (const [key, row] of board.parsed) {
    const held = cache.get(key);
    if (held && predictsTheSame(row, held.row)) note(held, row.timestampMs);
  }
}

function changedRows(board: Board, clockMs: number, cache: Cache, settings: Settings): Change[] {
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

/** A timestamp far past all of the row's last board came from a clock that has since proved wrong. */
function lastSeenMs({ row, lastBoard }: Held): number {
  return row.timestampMs > lastBoard.newestMs + PATIENCE_MS ? lastBoard.clockMs : row.timestampMs;
}
