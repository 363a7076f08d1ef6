import { instantMs, isPastTimeToLive, type Message, type Settings } from '@headway/common';
import { fingerprint } from './fingerprint.ts';
import type { Row } from './identity.ts';

/** TfL's cache can serve one board for this long. */
const BOARD_LIFE_SEC = 60;

/** Whether a row differs from the one last published only by an arrival time too close to be news. */
export function isWithinTolerance(
  row: Row,
  published: Message,
  clockMs: number,
  settings: Settings,
): boolean {
  const toleranceMs = settings.DEDUP_ETA_TOLERANCE_SEC * 1000;
  const movedMs = (name: string) =>
    row.record[name] === published[name]
      ? 0
      : (instantMs(row.record[name]) ?? Number.NaN) - (instantMs(published[name]) ?? Number.NaN);
  const isClose = (name: string) => Math.abs(movedMs(name)) < toleranceMs;
  if (!isClose('expectedArrival') || !isClose('timeToLive')) return false;

  // Readers drop a row at its `timeToLive`, so they must hear of a later one before that.
  const nextBoardMs = clockMs + (BOARD_LIFE_SEC + settings.POLL_INTERVAL_SEC) * 1000;
  if (movedMs('timeToLive') > 0 && isPastTimeToLive(published, nextBoardMs)) return false;

  const blanks = { expectedArrival: '', timeToLive: '', predictionKey: '' };
  return fingerprint({ ...row.record, ...blanks }) === fingerprint({ ...published, ...blanks });
}
