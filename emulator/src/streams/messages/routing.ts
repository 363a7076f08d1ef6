import type { NewRecord } from '../../log/index.ts';
import type { Placement } from '../stored.ts';
import { partitionForKey } from './murmur2.ts';

export interface Message extends NewRecord {
  /** In place of the one that its key or its turn would pick. */
  partition?: number;
}

export interface Routing {
  /** Each partition's messages, in the order of the request. */
  shares: Map<number, Message[]>;
  /** For each message of the request: its partition, and its place in that share. */
  seats: { partition: number; rank: number }[];
}

export type PutEntry =
  | { partition: number; offset: number; timestampMs: number }
  | { partition: number; error: string; errorMessage: string };

/** A key always goes to the same partition. Keyless messages take turns, from `firstTurn`. */
export function route(messages: Message[], partitions: number, firstTurn: number): Routing {
  const shares = new Map<number, Message[]>();
  let turn = firstTurn;
  const seats = messages.map((message) => {
    const partition =
      message.partition ?? (message.key ? partitionForKey(message.key, partitions) : turn++ % partitions);
    const share = shares.get(partition) ?? [];
    shares.set(partition, share);
    return { partition, rank: share.push(message) - 1 };
  });
  return { shares, seats };
}

/** One entry for each message, in the order of the request. */
export function entriesOf({ seats }: Routing, placements: Record<number, Placement>): PutEntry[] {
  return seats.map(({ partition, rank }) => {
    const placement = placements[partition];
    if (!placement) throw new Error(`A put has no result for partition ${partition}`);
    if ('error' in placement) return { partition, ...placement };
    return { partition, offset: placement.baseOffset + rank, timestampMs: placement.timestampMs };
  });
}
