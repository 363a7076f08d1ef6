import { instantMs } from '@headway/common';
import type { SchemaElement } from 'hyparquet-writer';

export interface ColumnType {
  /** What a field must be in JSON for this column to hold it. */
  json?: 'string' | 'number' | 'object';
  element: Omit<SchemaElement, 'name'>;
  convert?(text: string): unknown;
}

const BYTES: ColumnType = { element: { type: 'BYTE_ARRAY' } };

const TEXT: ColumnType = { json: 'string', element: { type: 'BYTE_ARRAY', converted_type: 'UTF8' } };

/** As JSON in plain text, which every reader of Parquet can take. */
const OBJECT: ColumnType = {
  json: 'object',
  element: TEXT.element,
  convert(text) {
    try {
      JSON.parse(text);
      return Buffer.from(text);
    } catch {
      return undefined;
    }
  },
};

const INTEGER: ColumnType = {
  json: 'number',
  element: { type: 'INT32' },
  convert: (text) => (/^(0|-?[1-9]\d{0,8})$/.test(text) ? Number(text) : undefined),
};

const timeIn = (unit: 'MILLIS' | 'MICROS'): ColumnType['element'] => ({
  type: 'INT64',
  logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit },
});

/** Spark reads nothing finer than microseconds. */
const TIME: ColumnType = {
  json: 'string',
  element: timeIn('MICROS'),
  convert(text) {
    const epochMs = instantMs(text);
    if (epochMs === undefined) return undefined;
    const finerDigits = /\.\d{3}(\d{1,3})/.exec(text)?.[1] ?? '';
    return BigInt(epochMs) * 1000n + BigInt(finerDigits.padEnd(3, '0'));
  },
};

/** Where and when the message was written. */
export const PLACE = {
  partition: INTEGER,
  offset: { element: { type: 'INT64' } },
  messageTime: { element: timeIn('MILLIS') },
} satisfies Record<string, ColumnType>;

/** The fields of a message's value that have a column, in the order that TfL and the producer write them. */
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
  timing: OBJECT,
  predictionKey: TEXT,
  removedAt: TIME,
};

export const TIME_FIELDS = (Object.keys(FIELDS) as (keyof typeof FIELDS)[]).filter(
  (name) => FIELDS[name] === TIME,
);

export const CONTENT = { key: BYTES, headers: TEXT, ...FIELDS, otherFields: TEXT, value: BYTES };

/** Makes something for each of these columns. */
export function forColumns<Name extends string, Made>(
  types: Record<Name, ColumnType>,
  make: (element: SchemaElement, type: ColumnType) => Made,
): Record<Name, Made> {
  const entries = Object.entries<ColumnType>(types).map(([name, type]) => [
    name,
    make({ name, repetition_type: 'OPTIONAL', ...type.element }, type),
  ]);
  return Object.fromEntries(entries);
}

const ELEMENTS = Object.values(forColumns({ ...PLACE, ...CONTENT }, (element) => element));

export const SCHEMA: SchemaElement[] = [{ name: 'root', num_children: ELEMENTS.length }, ...ELEMENTS];
