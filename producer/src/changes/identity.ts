import type { Prediction } from '@headway/common';

/** `id` alone will not do: two buses can share one, and so do all of a train's platforms. */
const IDENTITY_FIELDS = ['id', 'vehicleId', 'naptanId', 'lineId', 'direction', 'platformName', 'tripId'];

export function hasIdentity(record: Prediction): boolean {
  const parts = IDENTITY_FIELDS.map((name) => record[name] ?? '');
  return parts.some((part) => part !== '') && parts.every((part) => typeof part !== 'object');
}

/** A `predictionKey` is the identity, then a number: 1, unless a loop route calls at the stop again. */
export function firstKeyOf(record: Prediction): string {
  return [...IDENTITY_FIELDS.map((name) => record[name]), 1].join('|');
}

export function renumbered(firstKey: string, number: number): string {
  return `${firstKey.slice(0, -1)}${number}`;
}
