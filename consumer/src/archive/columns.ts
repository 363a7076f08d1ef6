import type { ColumnSource, SchemaElement } from 'hyparquet-writer';

const TEXT = { type: 'BYTE_ARRAY', converted_type: 'UTF8' } as const;

/** How each kind of column is stored. A board repeats most values, so most have a dictionary. */
const KINDS = {
  text: { element: TEXT, encoding: 'RLE_DICTIONARY' },
  // As plain text, which every reader of Parquet can take.
  json: { element: TEXT, encoding: 'RLE_DICTIONARY' },
  bytes: { element: { type: 'BYTE_ARRAY' }, encoding: 'PLAIN' },
  integer: { element: { type: 'INT32' }, encoding: 'RLE_DICTIONARY' },
  long: { element: { type: 'INT64' }, encoding: 'PLAIN' },
  // Spark reads nothing finer than microseconds.
  time: {
    element: { type: 'INT64', logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MICROS' } },
    encoding: 'RLE_DICTIONARY',
  },
} as const;

/** The fields of a message's value that have a column, under the same name. */
export const FIELDS = {
  $type: 'text',
  id: 'text',
  operationType: 'integer',
  vehicleId: 'text',
  naptanId: 'text',
  stationName: 'text',
  lineId: 'text',
  lineName: 'text',
  platformName: 'text',
  direction: 'text',
  bearing: 'text',
  tripId: 'text',
  baseVersion: 'text',
  destinationNaptanId: 'text',
  destinationName: 'text',
  timestamp: 'time',
  timeToStation: 'integer',
  currentLocation: 'text',
  towards: 'text',
  expectedArrival: 'time',
  timeToLive: 'time',
  modeName: 'text',
  timing: 'json',
  predictionKey: 'text',
  removedAt: 'time',
} as const;

export const COLUMNS = {
  partition: 'integer',
  offset: 'long',
  messageTime: 'time',
  key: 'bytes',
  headers: 'json',
  ...FIELDS,
  otherFields: 'json',
  value: 'bytes',
} as const;

export type ColumnName = keyof typeof COLUMNS;
export type FieldKind = (typeof FIELDS)[keyof typeof FIELDS];

/** Each column's values, with none where a row has nothing. */
export type Cells = Record<ColumnName, unknown[]>;

export const SCHEMA: SchemaElement[] = [
  { name: 'root', num_children: Object.keys(COLUMNS).length },
  ...Object.entries(COLUMNS).map(([name, kind]) => ({
    name,
    repetition_type: 'OPTIONAL' as const,
    ...KINDS[kind].element,
  })),
];

export function columnData(cells: Cells, rowCount: number): ColumnSource[] {
  return Object.entries(COLUMNS).map(([name, kind]) => {
    const data = cells[name as ColumnName];
    data.length = rowCount;
    // Finding a column's least and greatest value is slow, and only these two lie in order.
    const statistics = name === 'offset' || name === 'messageTime';
    return { name, data, encoding: KINDS[kind].encoding, statistics };
  });
}
