import type { Stream } from '../catalog/resources.ts';

export const PROTOCOLS = ['rest', 'kafka'] as const;
export type Via = (typeof PROTOCOLS)[number];

/** What a request does, in words that fit both protocols. */
export const OPERATIONS = [
  'put',
  'get',
  'commit',
  'heartbeat',
  'cursor',
  'group',
  'admin',
  'metadata',
] as const;
export type Operation = (typeof OPERATIONS)[number];

export interface Call {
  operation: Operation;
  via: Via;
  /** The Kafka API, since some have a rate of their own. */
  api?: string;
  stream?: Stream;
  /** Whose rate it counts against. For a reader with no group, anything that tells it from other readers. */
  group?: string;
  /** For a get: the partitions that it reads, each of which has its own rate. */
  partitions?: readonly number[];
  connectionAgeMs?: number;
}
