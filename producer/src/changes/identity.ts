import { instantMs, isRemoval, type Prediction } from '@headway/common';
import { fingerprint } from './fingerprint.ts';

/** `id` alone will not do: two buses can share one, and so do all of a train's platforms. */
export const IDENTITY_FIELDS = [
  'id',
  'vehicleId',
  'naptanId',
  'lineId',
  'direction',
  'platformName',
  'tripId',
];

export interface Row {
  /** The identity, then a number that is 1 unless a loop route calls at the stop again. */
  predictionKey: string;
  fingerprint: string;
  record: Prediction;
}

/** A board's rows by identity. One that TfL itself removes is there with no rows. */
export type Identities = Map<string, Row[]>;

export function identify(records: Prediction[]): Identities {
  const identities: Identities = new Map();
  for (const record of records) {
    const identity = IDENTITY_FIELDS.map((name) => record[name]).join('|');
    const ties = identities.get(identity) ?? [];
    if (!isRemoval(record)) ties.push({ predictionKey: '', fingerprint: fingerprint(record), record });
    identities.set(identity, ties);
  }
  for (const [identity, ties] of identities) {
    // Numbered by content, because TfL sends rows in no fixed order.
    for (const [index, row] of ties.sort(byArrival).entries()) row.predictionKey = `${identity}|${index + 1}`;
  }
  return identities;
}

export function identityOf(predictionKey: string): string {
  return predictionKey.slice(0, predictionKey.lastIndexOf('|'));
}

function byArrival(a: Row, b: Row): number {
  const arrivalMs = (row: Row) => instantMs(row.record.expectedArrival) ?? Number.MAX_SAFE_INTEGER;
  return arrivalMs(a) - arrivalMs(b) || (a.fingerprint < b.fingerprint ? -1 : 1);
}
