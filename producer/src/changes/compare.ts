import type { Settings } from '@headway/common';
import type { Board } from './board.ts';
import type { Cache, Held, Step } from './cache.ts';
import type { FreshBoard } from './freshness.ts';
import type { Change } from './message.ts';
import type { Row } from './row.ts';
import { isWithinTolerance } from './tolerance.ts';

/** Works out the fewest messages that turn what the stream holds into a fresh board. */
export function compare(board: Board, fresh: FreshBoard, cache: Cache, settings: Settings) {
  const hasSameClock = fresh.clockMs === cache.lastBoards.get(fresh.feed)?.clockMs;
  const upserts = news(board, fresh, cache, settings, (row, held) => {
    // Where only some rows have moved on, others may have fallen back.
    return !(hasSameClock && held?.status === 'settled' && row.timestampMs < held.row.timestampMs);
  });

  const isOnBoard = (key: string, held = cache.get(key)) =>
    board.unchanged.has(held) || board.parsed.has(key);
  const absent = cache.where((held) => held.lastBoard.feed === fresh.feed && !isOnBoard(held.key, held));
  // A prediction can vanish and return, so it is given one board's grace unless it has surely gone.
  const hasGone = (held: Held) =>
    fresh.number - held.lastBoard.number > 1 || // it has had its grace
    held.row.expiresAtMs < fresh.clockMs ||
    isOnBoard(held.row.firstKey) || // a loop's surplus number
    board.withdrawn.has(held.row.firstKey) ||
    held.status === 'in doubt';
  const removals = absent.filter(hasGone).map((held) => removal(held, fresh.clockMs));

  const adopted = [...board.parsed.keys()].filter(
    (key) => (cache.get(key)?.lastBoard.feed ?? fresh.feed) !== fresh.feed,
  );
  const began: Step = { step: 'began', board: fresh, absent: absent.map(({ key }) => key), adopted };
  return { began, changes: [...removals, ...upserts] };
}

/** A board that is not fresh as a whole can still have rows that are newer than the ones we hold. */
export function newerRows(board: Board, last: FreshBoard, cache: Cache, settings: Settings): Change[] {
  const hasSameClock = board.clock?.clockMs === last.clockMs;
  return news(board, last, cache, settings, ({ timestampMs }, held) => {
    if (held && !(timestampMs > held.row.timestampMs)) return false;
    return timestampMs > last.clockMs || (hasSameClock && held?.lastBoard.number === last.number);
  });
}

/** An empty board has no clock, and may be an outage. So rows go only as they expire, or outlive the cache. */
export function expiredRows(feed: string, nowMs: number, cache: Cache, settings: Settings): Change[] {
  return cache.ofFeed(feed).flatMap((held) => {
    const clockMs = clockNow(cache.lastBoards.get(feed) ?? held.lastBoard, nowMs);
    const isForgotten = nowMs - held.lastBoard.polledAtMs > settings.DEDUP_TTL_SEC * 1000;
    return held.row.expiresAtMs < clockMs || isForgotten ? removal(held, clockMs) : [];
  });
}

export function unfollowedRows(followed: Set<string>, nowMs: number, cache: Cache): Change[] {
  return cache
    .where((held) => !followed.has(held.lastBoard.feed))
    .map((held) => removal(held, clockNow(held.lastBoard, nowMs)));
}

/** Notes how recent each prediction is known to be, though a new timestamp alone is never sent. */
export function noteTimestamps(board: Board, cache: Cache): void {
  const note = (timestampMs: number, held: Held | undefined) => {
    if (held && timestampMs > held.row.timestampMs) held.row.timestampMs = timestampMs;
  };
  const { records, timestampsMs } = board.unchanged;
  timestampsMs.forEach((timestampMs, index) => {
    note(timestampMs, records[index]);
  });
  for (const [key, row] of board.parsed) {
    const held = cache.get(key);
    if (held?.row.fingerprint === row.fingerprint) note(row.timestampMs, held);
  }
}

function news(
  board: Board,
  fresh: FreshBoard,
  cache: Cache,
  settings: Settings,
  counts: (row: Row, held: Held | undefined) => boolean,
): Change[] {
  const upserts: Change[] = [];
  for (const [key, row] of board.parsed) {
    const held = cache.get(key);
    const isKnown =
      held?.status === 'settled' &&
      (row.fingerprint === held.row.fingerprint || isWithinTolerance(row, held.row, fresh.clockMs, settings));
    if (!isKnown && counts(row, held)) upserts.push({ kind: 'upsert', key, row });
  }
  return upserts;
}

function removal({ key, row }: Held, clockMs: number): Change {
  return { kind: 'removal', key, row, clockMs };
}

/** A board's clock, plus the time since it was polled. */
function clockNow({ clockMs, polledAtMs }: FreshBoard, nowMs: number): number {
  return clockMs + nowMs - polledAtMs;
}
