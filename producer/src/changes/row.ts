import { instantMs, isRemoval, type Prediction } from '@headway/common';
import { fingerprint } from './fingerprint.ts';
import { firstKeyOf } from './identity.ts';

/** All that we need to know of a record. None of it depends on the record's clock fields. */
export interface Summary {
  /** The message key. Never null, which would scatter a prediction's versions over the partitions. */
  id: string;
  firstKey: string;
  fingerprint: string;
  arrivalMs: number;
  isRemoval: boolean;
}

/** One of a board's records, as JSON text. */
export interface Row {
  json: string;
  summary: Summary;
}

export function summarise(record: Prediction): Summary {
  return {
    id: String(record.id ?? ''),
    firstKey: firstKeyOf(record),
    fingerprint: fingerprint(record),
    arrivalMs: instantMs(record.expectedArrival) ?? Number.MAX_SAFE_INTEGER,
    isRemoval: isRemoval(record),
  };
}
