import type { Prediction } from '@headway/common';
import type { Row } from './row.ts';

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

/** A `predictionKey` is the identity, then a number: 1, unless a loop route calls at the stop again. */
export function firstKeyOf(record: Prediction): string {
  return [...IDENTITY_FIELDS.map((name) => record[name]), 1].join('|');
}

export function renumbered(predictionKey: string, number: number): string {
  return `${predictionKey.slice(0, predictionKey.lastIndexOf('|'))}|${number}`;
}

export function byPredictionKey(rows: Row[]): Map<string, Row> {
  const keyed = new Map<string, Row>();
  const loops = new Map<string, Row[]>();
  for (const row of rows) {
    const { firstKey } = row.summary;
    const first = keyed.get(firstKey);
    if (!first) keyed.set(firstKey, row);
    else if (loops.has(firstKey)) loops.get(firstKey)?.push(row);
    else loops.set(firstKey, [first, row]);
  }
  for (const [firstKey, ties] of loops) {
    // Numbered by content, because TfL sends rows in no fixed order.
    for (const [index, row] of ties.sort(byArrival).entries())
      keyed.set(renumbered(firstKey, index + 1), row);
  }
  return keyed;
}

function byArrival({ summary: a }: Row, { summary: b }: Row): number {
  return a.arrivalMs - b.arrivalMs || (a.fingerprint < b.fingerprint ? -1 : 1);
}
