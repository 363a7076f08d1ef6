import { createHash, randomUUID } from 'node:crypto';

export interface Tags {
  freeformTags: Record<string, string>;
  definedTags: Record<string, Record<string, unknown>>;
}

/** Every change is complete when it is acknowledged, so CREATING, UPDATING and DELETING are never stored. */
export interface Resource extends Tags {
  id: string;
  name: string;
  compartmentId: string;
  etag: string;
  createdAtMs: number;
  deletedAtMs?: number;
}

export interface KafkaSettings {
  autoCreateTopicsEnable: boolean;
  logRetentionHours: number;
  numPartitions: number;
}

export interface Pool extends Resource {
  isDefault: boolean;
  kafkaSettings: KafkaSettings;
  // These three are kept and shown, and have no effect.
  kmsKeyId?: string;
  privateEndpoint?: { subnetId?: string; privateEndpointIp?: string; nsgIds?: string[] };
  securityAttributes?: Record<string, Record<string, unknown>>;
}

export interface Stream extends Resource {
  /** Names the stream's files and rows, and is its Kafka topic id. Unlike `id`, it is new after a reset. */
  uuid: string;
  /** Its pool or, for a topic of a connect harness, the harness. */
  poolId: string;
  partitions: number;
  retentionInHours: number;
  settings: StreamSettings;
}

/** What OCI does not have. */
export interface StreamSettings {
  segmentOffsets: number;
  /** 0 keeps messages for ever. */
  retentionSec: number;
  mayDropUncommitted: boolean;
  idempotencyKeySec: number;
  /** Null keeps no heads. */
  emptyHeadSec: number | null;
  deliveryLog: 'off' | 'failures' | 'all';
}

export type Harness = Resource;

export interface Resources {
  pools: Pool;
  streams: Stream;
  harnesses: Harness;
}
export type ResourceKind = keyof Resources;
export const RESOURCE_NOUNS: Record<ResourceKind, string> = {
  pools: 'stream pool',
  streams: 'stream',
  harnesses: 'connect harness',
};
export const RESOURCE_KINDS = Object.keys(RESOURCE_NOUNS) as ResourceKind[];

/** Always a success: a change that cannot be made is refused before it has a work request. */
export interface WorkRequest {
  id: string;
  action: 'create' | 'update' | 'delete';
  kind: ResourceKind;
  resourceId: string;
  compartmentId: string;
  /** When it was accepted too. Only `slow-create` makes it seem to finish later. */
  finishedAtMs: number;
}

/** Holds what is made without naming a compartment: at start, in the console or through the library. */
export const DEFAULT_COMPARTMENT_ID = 'ocid1.compartment.oc1..emulator';

/** The same seed gives the same OCID. */
export function ocid(type: string, seed: string = randomUUID()): string {
  return `ocid1.${type}.oc1.local.${createHash('sha256').update(seed).digest('hex').slice(0, 32)}`;
}

export function isActive(resource: Resource): boolean {
  return resource.deletedAtMs === undefined;
}

export function isStream(resource: Resource): resource is Stream {
  return 'poolId' in resource;
}

export function isHarnessTopic(stream: Stream): boolean {
  return stream.poolId.startsWith('ocid1.connectharness.');
}
