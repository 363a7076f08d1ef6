import { instantMs } from '@headway/common';
import type { SchemaElement } from 'hyparquet-writer';
import { type ColumnType, schemaElement } from './column.ts';

const TEXT: ColumnType = {
  element: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  encoding: 'RLE_DICTIONARY',
  // JSON can hold half of a character, but UTF-8 cannot.
  convert: (field) => (typeof field === 'string' && !/\p{Surrogate}/u.test(field) ? field : undefined),
};

/** It repeats too seldom to be worth looking up. */
const VARIED_TEXT: ColumnType = { ...TEXT, encoding: 'PLAIN' };

const BYTES: ColumnType = {
  element: { type: 'BYTE_ARRAY' },
  encoding: 'PLAIN',
  convert: (bytes) => bytes ?? undefined,
};

const INTEGER: ColumnType = {
  element: { type: 'INT32' },
  encoding: 'RLE_DICTIONARY',
  convert: (field) => (typeof field === 'number' && field === (field | 0) ? field : undefined),
};

const OFFSET: ColumnType = {
  element: { type: 'INT64' },
  encoding: 'DELTA_BINARY_PACKED',
  convert: (offset) => offset,
};

/** Spark reads nothing finer than microseconds. */
const TIME: ColumnType = {
  element: { type: 'INT64', logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MICROS' } },
  encoding: 'RLE_DICTIONARY',
  convert(field) {
    const epochMs = instantMs(field);
    if (epochMs === undefined) return undefined;
    const finerDigits = /\.\d{3}(\d{1,3})/.exec(String(field))?.[1] ?? '';
    return BigInt(epochMs) * 1000n + BigInt(finerDigits.padEnd(3, '0'));
  },
};

const EPOCH_MS: ColumnType = {
  ...TIME,
  convert: (epochMs) => BigInt(epochMs as number) * 1000n,
};

/** The fields of a message's value that have a column, under the same name. */
export const FIELDS = {
  $type: TEXT,
  id: VARIED_TEXT,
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
  predictionKey: VARIED_TEXT,
  removedAt: TIME,
};

export const COLUMNS = {
  partition: INTEGER,
  offset: OFFSET,
  messageTime: EPOCH_MS,
  key: BYTES,
  headers: TEXT,
  ...FIELDS,
  otherFields: TEXT,
  value: BYTES,
};

export const SCHEMA: SchemaElement[] = [
  { name: 'root', num_children: Object.keys(COLUMNS).length },
  ...Object.entries(COLUMNS).map(([name, type]) => schemaElement(name, type)),
];
