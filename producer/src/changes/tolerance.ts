import { instantMs, type Settings } from '@headway/common';
import { fingerprint } from './fingerprint.ts';
import { type Row, recordOf } from './row.ts';

/** TfL's cache can serve one board for this long. */
const BOARD_LIFE_SEC = 60;

/** Whether a record differs from the one last published only by an arrival time too close to be news. */
export function isWithinTolerance(row: Row, held: Row, clockMs: number, settings: Settings): boolean {
  const toleranceMs = settings.DEDUP_ETA_TOLERANCE_SEC * 1000;
  if (toleranceMs === 0) return false;

  const record = recordOf(row);
  const published = recordOf(held);
  const timeMs = (field: unknown) => instantMs(field) ?? Number.NaN;
  const movedMs = (name: string) =>
    record[name] === published[name] ? 0 : timeMs(record[name]) - timeMs(published[name]);
  const isClose = (name: string) => Math.abs(movedMs(name)) < toleranceMs;
  if (!isClose('expectedArrival') || !isClose('timeToLive')) return false;

  // Readers drop a row when it expires, so they must hear of a later time before that.
  const nextBoardMs = clockMs + (BOARD_LIFE_SEC + settings.POLL_INTERVAL_SEC) * 1000;
  if (row.expiresAtMs > held.expiresAtMs && held.expiresAtMs < nextBoardMs) return false;

  const blanks = { expectedArrival: '', timeToLive: '' };
  return fingerprint({ ...record, ...blanks }) === fingerprint({ ...published, ...blanks });
}
