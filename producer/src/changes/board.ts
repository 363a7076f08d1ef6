import { instantMs, type Prediction } from '@headway/common';
import { TflError } from '../tfl/error.ts';
import type { Feed } from '../tfl/feeds.ts';
import type { Span } from '../tfl/json-bytes.ts';
import { type Answer, unpack } from '../tfl/request.ts';
import { cutRows } from '../tfl/rows.ts';
import type { Cache, Held } from './cache.ts';
import { timestampIfSame } from './clock-fields.ts';
import { renumbered } from './identity.ts';
import { fingerprintOf, parseRow, type Row, recordOf, timestampMsIn } from './row.ts';

/** A board as it stands against the cache. Reading it changes nothing that the cache knows. */
export interface Board {
  unchanged: Unchanged;
  /** All other predictions, by `predictionKey`. */
  parsed: Map<string, Row>;
  /** The first keys of the rows in which TfL itself removes a prediction. */
  withdrawn: Set<string>;
  /** How many rows came for the lines that we follow, and how many of them were unusable. */
  fetched: number;
  skipped: number;
  /** The median of the timestamps, which no single row can move far, and the latest. An empty board has none. */
  clock: { clockMs: number; newestMs: number } | undefined;
}

/** The predictions whose rows were recognised without a parse. It marks them, as a Set would be slower. */
class Unchanged {
  static #lastMark = 0;
  readonly #mark = ++Unchanged.#lastMark;
  readonly records: Held[] = [];
  readonly timestampsMs: number[] = [];

  add(held: Held, rowMs: number): void {
    held.mark = this.#mark;
    this.records.push(held);
    this.timestampsMs.push(rowMs);
  }

  has(held: Held | undefined): boolean {
    return held?.mark === this.#mark;
  }
}

/** The board's rows last until the next one is read, unless the cache takes them. */
export async function readBoard(answer: Answer, feed: Feed, cache: Cache): Promise<Board> {
  const unchanged = new Unchanged();
  const rows: Row[] = [];
  const timestampsMs: number[] = [];
  let skipped = 0;

  function recognise(bytes: Span): boolean {
    const held = cache.guess(bytes);
    if (held?.status !== 'settled' || held.lastBoard.feed !== feed.name || unchanged.has(held)) return false;
    const { row } = held;
    const timestamp =
      row.clockFields === undefined ? undefined : timestampIfSame(bytes, row, row.clockFields);
    if (timestamp) unchanged.add(held, timestampMsIn(timestamp));
    return timestamp !== undefined;
  }

  function parse(bytes: Span): boolean {
    const row = parseRow(bytes);
    if (row === 'no prediction') skipped++;
    if (typeof row === 'string') return row !== 'not JSON';
    timestampsMs.push(row.timestampMs);
    if (!isFollowed(row, feed)) return true;
    cache.store.lend(row);
    rows.push(row);
    return true;
  }

  cache.store.sweep();
  await cutRows(unpack(answer), { take: (bytes) => recognise(bytes) || parse(bytes), skip: () => skipped++ });

  // A loop's calls at a stop are numbered together, so a recognised one takes part with the row that we hold.
  const isRecognised = (held?: Held): held is Held => unchanged.has(held);
  const predictions = rows.filter((row) => !row.isRemoval);
  const tied = [...new Set(predictions.map((row) => cache.get(row.firstKey)).filter(isRecognised))];
  const parsed = byPredictionKey(predictions.concat(tied.map(({ row }) => row)));
  // If that gives it a new number it must be sent, with its current bytes. So read again, with it parsed.
  if (tied.some(({ key, row }) => parsed.get(key) !== row)) return readBoard(answer, feed, cache);
  for (const { key } of tied) parsed.delete(key);

  const clock = clockOf(timestampsMs.concat(unchanged.timestampsMs));
  const rowCount = unchanged.records.length + timestampsMs.length + skipped;
  if (rowCount > 0 && !clock)
    throw new TflError(`None of the ${rowCount} rows from TfL is a prediction with a valid timestamp`);
  return {
    unchanged,
    parsed,
    withdrawn: new Set(rows.filter((row) => row.isRemoval).map((row) => row.firstKey)),
    fetched: unchanged.records.length + rows.length + skipped,
    skipped,
    clock,
  };
}

/** The records that `readBoard` takes from an answer, for a caller that checks our work. */
export async function recordsOf(answer: Answer, feed: Feed): Promise<Prediction[]> {
  const records: Prediction[] = [];
  const take = (bytes: Span) => {
    const row = parseRow(bytes);
    if (typeof row === 'object' && isFollowed(row, feed)) records.push(recordOf(row));
    return row !== 'not JSON';
  };
  await cutRows(unpack(answer), { take, skip() {} });
  return records;
}

function isFollowed({ lineId }: Row, { onlyLines }: Feed): boolean {
  return onlyLines.length === 0 || onlyLines.includes(lineId.toLowerCase());
}

function clockOf(timestampsMs: number[]): Board['clock'] {
  // NaN sorts last.
  const sorted = new Float64Array(timestampsMs).sort();
  const valid = sorted.subarray(0, sorted.findLastIndex(Number.isFinite) + 1);
  const [clockMs, newestMs] = [valid[(valid.length - 1) >> 1], valid.at(-1)];
  return clockMs === undefined || newestMs === undefined ? undefined : { clockMs, newestMs };
}

function byPredictionKey(rows: Row[]): Map<string, Row> {
  const keyed = new Map<string, Row>();
  const loops = new Map<string, Row[]>();
  for (const row of rows) {
    const first = keyed.get(row.firstKey);
    if (!first) keyed.set(row.firstKey, row);
    else if (loops.has(row.firstKey)) loops.get(row.firstKey)?.push(row);
    else loops.set(row.firstKey, [first, row]);
  }
  for (const [firstKey, calls] of loops) {
    // Numbered by content, because TfL sends rows in no fixed order.
    for (const [index, row] of inOrderOfArrival(calls).entries()) {
      keyed.set(renumbered(firstKey, index + 1), row);
      // Its number depends on the other calls, so from now on it is parsed.
      row.clockFields = undefined;
    }
  }
  return keyed;
}

function inOrderOfArrival(calls: Row[]): Row[] {
  return calls
    .map((row) => ({ row, atMs: instantMs(recordOf(row).expectedArrival) ?? Number.MAX_SAFE_INTEGER }))
    .sort((a, b) => a.atMs - b.atMs || (fingerprintOf(a.row) < fingerprintOf(b.row) ? -1 : 1))
    .map(({ row }) => row);
}
