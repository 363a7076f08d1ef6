// Every row that the emulator keeps in a ledger. These shapes, with those in catalog/resources.ts, are part
// of the data folder's format: docs/architecture.md says which changes need a new format number.
import type { Ledger } from '../log/index.ts';
import type { Harness, Pool, Stream, WorkRequest } from './catalog/resources.ts';

export type CatalogLedger = Ledger<CatalogTables>;
export interface CatalogTables {
  pools: Pool;
  streams: Stream;
  harnesses: Harness;
  /** By `uuid`: removed streams whose files may still be there. No other files are ever deleted. */
  discards: Stream;
  /** By `POOL/NAME`: the `uuid` of a start-up stream whose OCID does not tell that it is one. */
  fixtures: string;
  workRequests: WorkRequest;
  retryTokens: { requestDigest: string; resourceId: string; workRequestId: string; usedAtMs: number };
  /** One row, `offsetMs`: how far the clock has been moved. */
  clock: number;
  /** One row, `cursor`: the key that signs cursors. */
  secrets: string;
}

// Each table below belongs to one stream, and is named after its `uuid`.

export type GroupLedger = Ledger<GroupTables>;
export interface GroupTables {
  /** By group name. */
  [table: `groups/${string}`]: GroupRow;
  /** By `PARTITION/GROUP`. */
  [table: `commits/${string}`]: Commit;
}

export interface GroupRow {
  /** New when the group is made or reset, which voids the cursors from before. */
  epoch: string;
  usedAtMs: number;
  /** Where a REST group reads each partition from until it commits. A Kafka client chooses for itself. */
  startOffsets?: number[];
}

export interface Commit {
  /** Kafka's meaning: the first offset not yet consumed. REST shows the one before it. */
  nextOffset: number;
  metadata?: string | null;
  leaderEpoch?: number;
}

export type ExtensionLedger = Ledger<ExtensionTables>;
export interface ExtensionTables {
  /** By idempotency key. */
  [table: `receipts/${string}`]: Receipt;
  /** By the message key, in hex. */
  [table: `heads/${string}`]: HeadRow;
  /** By partition: the first offset that the heads do not reflect yet. */
  [table: `indexed/${string}`]: number;
  /** By the attempt's id. */
  [table: `deliveries/${string}`]: Attempt;
}

/** What became of the messages that one put sent to one partition. */
export type Placement = { baseOffset: number; timestampMs: number } | { error: string; errorMessage: string };

export interface Receipt {
  bodyDigest: string;
  receivedAtMs: number;
  /** Marks the put's batches in the log, where they can be found after a crash. */
  writeId: number;
  /** The round-robin turn of the first keyless message, so that a retry is routed the same way. */
  firstTurn: number;
  /** By partition. */
  placements: Record<number, Placement>;
  /** By partition, while the put is unfinished: its batch, if stored, is at or after this offset. */
  searchFrom?: number[];
}

export interface HeadRow {
  partition: number;
  offset: number;
  appendedAtMs: number;
  emptySinceMs?: number;
}

export type FailureReason =
  | 'timed-out'
  | 'left'
  | 'lost-partition'
  | 'group-reset'
  | 'read-again'
  | 'restarted'
  | 'replaced'
  | 'group-removed'
  | 'commit-dropped'
  | 'commit-refused';

export interface Attempt {
  id: number;
  group: string;
  member: string;
  via: 'rest' | 'kafka';
  partition: number;
  firstOffset: number;
  lastOffset: number;
  deliveredAtMs: number;
  outcome: 'pending' | 'succeeded' | 'failed';
  /** A pending attempt has one only if its commit was dropped or refused. */
  reason?: FailureReason;
  endedAtMs?: number;
}
