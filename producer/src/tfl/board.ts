import { isUtf8 } from 'node:buffer';
import { instantMs } from '@headway/common';
import { type Row, summarise } from '../changes/row.ts';
import { TflError } from './error.ts';
import { isPrediction, MAX_ROW_CHARACTERS } from './record.ts';
import type { Shortcut } from './shortcut.ts';

/** A timestamp further ahead than this is a fault, even from a simulator that outruns the clock. */
const MAX_LEAD_MS = 10 * 365 * 86_400_000;

export interface DatedRow extends Row {
  timestampMs: number | undefined;
}

export interface ParsedBoard {
  rows: Row[];
  /** How many rows came, and how many of them were unusable. */
  fetched: number;
  skipped: number;
  /** The median of the valid timestamps, which no single row can move far. An empty board has none. */
  clockMs?: number;
}

export function parseBoard(body: Buffer, shortcut?: Shortcut): ParsedBoard {
  const all = shortcut?.read(body) ?? parseList(body).map(toRow);
  const rows = all.filter((row) => row !== undefined);
  const clockMs = medianTimestampMs(rows);
  if (all.length > 0 && clockMs === undefined) {
    throw new TflError(`None of the ${all.length} rows from TfL is a prediction with a valid timestamp`);
  }
  return { rows, fetched: all.length, skipped: all.length - rows.length, clockMs };
}

function parseList(body: Buffer): unknown[] {
  let list: unknown;
  try {
    list = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(body));
  } catch {
    // The parser's own message quotes the body, which may hold the key.
    throw new TflError(`TfL sent ${describe(body)} in place of a board`);
  }
  if (Array.isArray(list)) return list;
  throw new TflError(
    `TfL sent a JSON ${list === null ? 'null' : typeof list} in place of a list of predictions`,
  );
}

function describe(body: Buffer): string {
  if (body.length === 0) return 'nothing';
  if (/^\s*</.test(body.toString('utf8', 0, 64))) return 'an HTML page';
  return isUtf8(body) ? 'text that is not valid JSON' : 'bytes that are not UTF-8';
}

function toRow(record: unknown): DatedRow | undefined {
  if (!isPrediction(record)) return undefined;
  const json = JSON.stringify(record);
  if (json.length > MAX_ROW_CHARACTERS) return undefined;
  return { json, timestampMs: instantMs(record.timestamp), summary: summarise(record) };
}

function medianTimestampMs(rows: DatedRow[]): number | undefined {
  const latestMs = Date.now() + MAX_LEAD_MS;
  const valid = rows.map((row) => row.timestampMs ?? latestMs).filter((epochMs) => epochMs < latestMs);
  return new Float64Array(valid).sort()[(valid.length - 1) >> 1];
}
