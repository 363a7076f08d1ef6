import { instantMs, type Prediction } from '@headway/common';
import { IDENTITY_FIELDS } from '../changes/identity.ts';
import { TflError } from './error.ts';

// A real row has about 900 characters and two levels. Within these limits, OCI takes any row as a message.
const MAX_ROW_CHARACTERS = 65_536;
const MAX_ROW_DEPTH = 32;
const MAX_ID_BYTES = 256;
/** A timestamp further ahead than this is a fault, even from a simulator that outruns the clock. */
const MAX_LEAD_MS = 10 * 365 * 86_400_000;

export interface ParsedBoard {
  records: Prediction[];
  /** All rows, and those of them that are unusable. */
  fetched: number;
  skipped: number;
  /** The median of the valid timestamps, which no single row can move far. An empty board has none. */
  clockMs?: number;
}

export function parseBoard(text: string): ParsedBoard {
  const rows = parseRows(text);
  const records = rows.filter(isUsable);
  const clockMs = medianTimestampMs(records);
  if (rows.length > 0 && clockMs === undefined) {
    throw new TflError(`None of the ${rows.length} rows from TfL is a prediction with a valid timestamp`);
  }
  return { records, fetched: rows.length, skipped: rows.length - records.length, clockMs };
}

function parseRows(text: string): unknown[] {
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    const what = text.trimStart().startsWith('<') ? 'an HTML page' : 'text that is not JSON, or is cut off,';
    throw new TflError(`TfL sent ${what} in place of a board`);
  }
  if (Array.isArray(body)) return body;
  throw new TflError(
    `TfL sent a JSON ${body === null ? 'null' : typeof body} in place of a list of predictions`,
  );
}

function isUsable(row: unknown): row is Prediction {
  if (typeof row !== 'object' || row === null) return false;
  const record = row as Prediction;
  const parts = IDENTITY_FIELDS.map((name) => record[name] ?? '');
  return (
    parts.some((part) => part !== '') &&
    parts.every((part) => typeof part !== 'object') &&
    Buffer.byteLength(String(record.id)) <= MAX_ID_BYTES &&
    characters(record, MAX_ROW_DEPTH) <= MAX_ROW_CHARACTERS
  );
}

/** Roughly the length of a value's JSON, at a fraction of the cost of making it. */
function characters(value: unknown, depthLeft: number): number {
  if (typeof value === 'string') return value.length + 3;
  if (typeof value !== 'object' || value === null) return 8;
  if (depthLeft === 0) return Number.POSITIVE_INFINITY;
  let total = 2;
  for (const name in value) total += name.length + characters((value as Prediction)[name], depthLeft - 1);
  return total;
}

function medianTimestampMs(records: Prediction[]): number | undefined {
  // A board has few distinct timestamps, often just one, so each is parsed once.
  const counts = new Map<unknown, number>();
  for (const { timestamp } of records) counts.set(timestamp, (counts.get(timestamp) ?? 0) + 1);
  const valid = [...counts]
    .map(([timestamp, count]) => ({ epochMs: instantMs(timestamp) ?? Number.POSITIVE_INFINITY, count }))
    .filter(({ epochMs }) => epochMs < Date.now() + MAX_LEAD_MS)
    .sort((a, b) => a.epochMs - b.epochMs);

  let rowsToMiddle = valid.reduce((sum, { count }) => sum + count, 0) / 2;
  for (const { epochMs, count } of valid) {
    rowsToMiddle -= count;
    if (rowsToMiddle <= 0) return epochMs;
  }
  return undefined;
}
