import type { Board } from './board.ts';
import type { Cache, Held } from './cache.ts';
import { type FreshBoard, type Outline, PATIENCE_MS } from './freshness.ts';
import type { Change } from './message.ts';
import { predictsTheSame } from './row.ts';

// Buses share their board's timestamp. River buses are dated one by one, so a row can be newer or older than
// its board's clock suggests.

/** Of the changes on a board that is not fresh as a whole, those that are news all the same. */
export function newerThanHeld(upserts: Change[], board: Outline, last: FreshBoard, cache: Cache): Change[] {
  const hasSameClock = board.clockMs === last.clockMs;
  return upserts.filter(({ key, row }) => {
    const held = cache.get(key);
    if (held && !(row.timestampMs > lastSeenMs(held))) return false;
    return row.timestampMs > last.clockMs || (hasSameClock && held?.lastBoard.number === last.number);
  });
}

/** If a fresh board's clock has stood still, only some rows have moved on, and others may have fallen back. */
export function withoutSetbacks(upserts: Change[], fresh: FreshBoard, cache: Cache): Change[] {
  if (fresh.clockMs !== cache.lastBoards.get(fresh.feed)?.clockMs) return upserts;
  return upserts.filter(({ key, row }) => {
    const held = cache.get(key);
    return !(held?.status === 'settled' && row.timestampMs < lastSeenMs(held));
  });
}

/** Notes how recent each prediction is known to be, though a new timestamp alone is never sent. */
export function noteTimestamps(board: Board, cache: Cache): void {
  const { records, timestampsMs } = board.unchanged;
  for (let index = 0; index < records.length; index++) note(records[index], timestampsMs[index]);
  for (const [key, row] of board.parsed) {
    const held = cache.get(key);
    if (held && predictsTheSame(row, held.row)) note(held, row.timestampMs);
  }
}

function note(held: Held | undefined, timestampMs = Number.NaN): void {
  if (held && timestampMs > held.row.timestampMs) held.row.timestampMs = timestampMs;
}

/** A timestamp far past all of the row's last board came from a clock that has since proved wrong. */
function lastSeenMs({ row, lastBoard }: Held): number {
  return row.timestampMs > lastBoard.newestMs + PATIENCE_MS ? lastBoard.clockMs : row.timestampMs;
}
