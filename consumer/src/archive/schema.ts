import { instantMs } from '@headway/common';
import type { SchemaElement } from 'hyparquet-writer';
import type { ColumnType } from './column.ts';

const TEXT: ColumnType = {
  element: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  // JSON can hold half of a character, but UTF-8 cannot.
  convert: (field) =>
    typeof field === 'string' && !/\p{Surrogate}/u.test(field) ? Buffer.from(field) : undefined,
};

/** Given as latin1 text, by which a dictionary can look them up. */
const BYTES: ColumnType = {
  element: { type: 'BYTE_ARRAY' },
  convert: (field) => (typeof field === 'string' ? Buffer.from(field, 'latin1') : undefined),
};

const INTEGER: ColumnType = {
  element: { type: 'INT32' },
  convert: (field) => (typeof field === 'number' && field === (field | 0) ? field : undefined),
};

/** Spark reads nothing finer than microseconds. */
const TIME: ColumnType = {
  element: { type: 'INT64', logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MICROS' } },
  convert(field) {
    const epochMs = instantMs(field);
    if (epochMs === undefined) return undefined;
    const finerDigits = /\.\d{3}(\d{1,3})/.exec(String(field))?.[1] ?? '';
    return BigInt(epochMs) * 1000n + BigInt(finerDigits.padEnd(3, '0'));
  },
};

const EPOCH_MS: ColumnType = {
  element: TIME.element,
  convert: (epochMs) => BigInt(epochMs as number) * 1000n,
};

/** The fields of a message's value that have a column, under the same name. */
export const FIELDS = {
  $type: TEXT,
  id: TEXT,
  operationType: INTEGER,
  vehicleId: TEXT,
  naptanId: TEXT,
  stationName: TEXT,
  lineId: TEXT,
  lineName: TEXT,
  platformName: TEXT,
  direction: TEXT,
  bearing: TEXT,
  tripId: TEXT,
  baseVersion: TEXT,
  destinationNaptanId: TEXT,
  destinationName: TEXT,
  timestamp: TIME,
  timeToStation: INTEGER,
  currentLocation: TEXT,
  towards: TEXT,
  expectedArrival: TIME,
  timeToLive: TIME,
  modeName: TEXT,
  /** As JSON, in plain text, which every reader of Parquet can take. */
  timing: TEXT,
  predictionKey: TEXT,
  removedAt: TIME,
};

/** All but the offset, which never repeats and so has no dictionary. */
export const COLUMNS = {
  partition: INTEGER,
  messageTime: EPOCH_MS,
  key: BYTES,
  headers: TEXT,
  ...FIELDS,
  otherFields: TEXT,
  value: BYTES,
};

export const OFFSET = elementOf('offset', { element: { type: 'INT64' } });

export const SCHEMA: SchemaElement[] = [
  { name: 'root', num_children: 1 + Object.keys(COLUMNS).length },
  OFFSET,
  ...Object.entries(COLUMNS).map(([name, type]) => elementOf(name, type)),
];

export function elementOf(name: string, { element }: Pick<ColumnType, 'element'>): SchemaElement {
  return { name, repetition_type: 'OPTIONAL', ...element };
}
