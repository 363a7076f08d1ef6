import { expiresAtMs, instantMs, isRemoval, type Prediction } from '@headway/common';
import { isSameJson, type Span, spanOf, textOf } from '../tfl/json-bytes.ts';
import { decode } from '../tfl/rows.ts';
import { type ClockFields, findClockFields, idHash } from './clock-fields.ts';
import { fingerprint } from './fingerprint.ts';
import { firstKeyOf } from './identity.ts';
import type { StoredSpan } from './row-store.ts';

// A real row has two levels, and OCI takes no longer key.
const MAX_ROW_DEPTH = 32;
const MAX_ID_BYTES = 256;
/** A timestamp further ahead than this is a fault, even from a simulator that outruns the clock. */
const MAX_LEAD_MS = 10 * 365 * 86_400_000;

/** One of a board's records: TfL's own bytes, and what we need to know of them. */
export interface Row extends StoredSpan {
  /** The message key. Never null, which would scatter a prediction's versions over the partitions. */
  id: string;
  lineId: string;
  /** Its `predictionKey`, unless it is a loop's later call. */
  firstKey: string;
  /** Read it through `fingerprintOf`. */
  fingerprint: string | undefined;
  /** NaN if it has no valid one, so that it is neither newer nor older than any other. */
  timestampMs: number;
  expiresAtMs: number;
  isRemoval: boolean;
  /** Where its clock fields are, if its next version may be recognised without a parse. */
  clockFields: ClockFields | undefined;
  /** Under which its next version is looked for. */
  idHash: number;
}

export function parseRow(bytes: Span): Row | 'not JSON' | 'no prediction' {
  const json = decode(bytes);
  let record: Prediction | null;
  try {
    record = JSON.parse(json);
  } catch {
    return 'not JSON';
  }
  const firstKey = record && firstKeyOf(record);
  if (!record || !firstKey || !isWithinLimits(record)) return 'no prediction';
  return {
    buffer: bytes.buffer,
    view: bytes.view,
    start: bytes.start,
    end: bytes.end,
    storage: 'outside',
    id: String(record.id ?? ''),
    lineId: String(record.lineId ?? ''),
    firstKey,
    fingerprint: undefined,
    timestampMs: timestampMs(record.timestamp),
    expiresAtMs: expiresAtMs(record),
    isRemoval: isRemoval(record),
    clockFields: findClockFields(bytes),
    idHash: idHash(bytes),
  };
}

export function recordOf(row: Span): Prediction {
  return JSON.parse(textOf(row));
}

/** Taken when first needed, because most changes show in the arrival time alone. */
export function fingerprintOf(row: Row): string {
  row.fingerprint ??= fingerprint(recordOf(row));
  return row.fingerprint;
}

export function predictsTheSame(a: Row, b: Row): boolean {
  return a.expiresAtMs === b.expiresAtMs && fingerprintOf(a) === fingerprintOf(b);
}

/** Nearly every row has the same timestamp as the one before, so it is read once. */
let latest = { field: undefined as unknown, epochMs: Number.NaN };

function timestampMs(field: unknown): number {
  if (field !== latest.field) {
    const epochMs = instantMs(field) ?? Number.NaN;
    latest = { field, epochMs: epochMs < Date.now() + MAX_LEAD_MS ? epochMs : Number.NaN };
  }
  return latest.epochMs;
}

let latestJson = { bytes: spanOf(Buffer.alloc(0)), epochMs: Number.NaN };

/** The same, from the field's JSON. */
export function timestampMsIn(json: Span): number {
  const { bytes } = latestJson;
  if (json.end - json.start !== bytes.end || !isSameJson(json.view, json.start, bytes.view, 0, bytes.end)) {
    const text = textOf(json);
    // It is a plain value: a string has no escape, and nothing else holds a time just inside its ends.
    latestJson = { bytes: spanOf(Buffer.from(text)), epochMs: timestampMs(text.trim().slice(1, -1)) };
  }
  return latestJson.epochMs;
}

function isWithinLimits(record: Prediction): boolean {
  return Buffer.byteLength(String(record.id)) <= MAX_ID_BYTES && isShallow(record, MAX_ROW_DEPTH);
}

function isShallow(value: unknown, depthLeft: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  for (const name in value) {
    if (depthLeft <= 0 || !isShallow((value as Prediction)[name], depthLeft - 1)) return false;
  }
  return depthLeft > 0;
}
