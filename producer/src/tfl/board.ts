import { instantMs } from '@headway/common';
import { type Row, summarise } from '../changes/row.ts';
import { TflError } from './error.ts';
import { isPrediction, MAX_ROW_CHARACTERS } from './record.ts';
import type { Shortcut } from './shortcut.ts';

/** A timestamp further ahead than this is a fault, even from a simulator that outruns the clock. */
const MAX_LEAD_MS = 10 * 365 * 86_400_000;

export interface DatedRow extends Row {
  timestamp: unknown;
}

export interface ParsedBoard {
  rows: Row[];
  /** How many rows came, and how many of them were unusable. */
  fetched: number;
  skipped: number;
  /** The median of the valid timestamps, which no single row can move far. An empty board has none. */
  clockMs?: number;
}

export function parseBoard(text: string, shortcut?: Shortcut): ParsedBoard {
  const all = shortcut?.read(text) ?? parseList(text).map(toRow);
  const rows = all.filter((row) => row !== undefined);
  const clockMs = medianTimestampMs(rows);
  if (all.length > 0 && clockMs === undefined) {
    throw new TflError(`None of the ${all.length} rows from TfL is a prediction with a valid timestamp`);
  }
  return { rows, fetched: all.length, skipped: all.length - rows.length, clockMs };
}

function parseList(text: string): unknown[] {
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

function toRow(record: unknown): DatedRow | undefined {
  if (!isPrediction(record)) return undefined;
  const json = JSON.stringify(record);
  if (json.length > MAX_ROW_CHARACTERS) return undefined;
  return { json, timestamp: record.timestamp, summary: summarise(record) };
}

function medianTimestampMs(rows: DatedRow[]): number | undefined {
  const latestMs = Date.now() + MAX_LEAD_MS;
  const valid: number[] = [];
  // Most boards have just one timestamp, so it is not parsed again for each row.
  let last: { timestamp?: unknown; epochMs?: number } = {};
  for (const { timestamp } of rows) {
    if (timestamp !== last.timestamp) last = { timestamp, epochMs: instantMs(timestamp) };
    if (last.epochMs !== undefined && last.epochMs < latestMs) valid.push(last.epochMs);
  }
  return valid.sort((a, b) => a - b)[(valid.length - 1) >> 1];
}
