import { instantMs, isExpired, type Prediction, type Settings } from '@headway/common';
import { fingerprint } from './fingerprint.ts';

/** TfL's cache can serve one board for this long. */
const BOARD_LIFE_SEC = 60;

/** Whether a record differs from the one last published only by an arrival time too close to be news. */
export function isWithinTolerance(
  json: string,
  publishedJson: string,
  clockMs: number,
  settings: Settings,
): boolean {
  const toleranceMs = settings.DEDUP_ETA_TOLERANCE_SEC * 1000;
  if (toleranceMs === 0) return false;

  const record: Prediction = JSON.parse(json);
  const published: Prediction = JSON.parse(publishedJson);
  const timeMs = (field: unknown) => instantMs(field) ?? Number.NaN;
  const movedMs = (name: string) =>
    record[name] === published[name] ? 0 : timeMs(record[name]) - timeMs(published[name]);
  const isClose = (name: string) => Math.abs(movedMs(name)) < toleranceMs;
  if (!isClose('expectedArrival') || !isClose('timeToLive')) return false;

  // Readers drop a row at its `timeToLive`, so they must hear of a later one before that.
  const nextBoardMs = clockMs + (BOARD_LIFE_SEC + settings.POLL_INTERVAL_SEC) * 1000;
  if (movedMs('timeToLive') > 0 && isExpired(published, nextBoardMs)) return false;

  const blanks = { expectedArrival: '', timeToLive: '', predictionKey: '' };
  return fingerprint({ ...record, ...blanks }) === fingerprint({ ...published, ...blanks });
}
