import type { KafkaContext } from '@headway/common/kafka';
import type { Position, StreamMessage } from './stream-message.ts';

export interface ReaderContext extends KafkaContext {
  /** REST only: leaves the user's OCI config unread. */
  isUnsigned?: boolean;
}

/** Messages that retention removed before they were read: from offset `from` up to, but not including, `to`. */
export interface Gap {
  partition: number;
  from: number;
  to: number;
}

/** The stream is no longer the one that was being read, so its offsets mean something else. */
export class StreamReplacedError extends Error {
  override readonly name = 'StreamReplacedError';

  constructor(stream: string, what: string) {
    super(
      `The stream "${stream}" ${what} while it was being read, so the offsets read so far no longer apply.`,
    );
  }
}

export function describeGap({ partition, from, to }: Gap): string {
  return (
    `Fell behind retention: offsets ${from} to ${to - 1} of partition ${partition} were removed before they ` +
    'were read. Going on from the oldest message held.'
  );
}

/** `unknown` is a commit that got no clear answer, and may have been stored. */
export type CommitOutcome = 'acknowledged' | 'refused' | 'unknown';

/** A place in a stream, in the terms of each protocol: Kafka moves a group by offset, REST by time. */
export interface Bookmark {
  /** The next offset to read in each partition. */
  positions: Position[];
  timeMs: number;
}

export interface Membership {
  group: string;
  /** How long the group waits for a member that has died. */
  timeoutMs: number;
  /** Moves the whole group here on joining. */
  resetTo?: Bookmark;
  /** The member loses its partitions if it goes `timeoutMs` without reading, as one with a stuck handler does. */
  lapsesWhenIdle?: boolean;
  /** REST only: each read commits the batch before it. */
  commitOnGet?: boolean;
}

export interface Standing {
  /** The partitions that this member holds. Undefined while the group is still sharing them out. */
  partitions?: number[];
  /** Whether it has read all that those partitions hold. */
  isCaughtUp: boolean;
}

/** One member of a consumer group. It rides out rebalances, outages and throttling by itself. */
export interface GroupReader {
  /** The next batch, which is empty if nothing came within a moment. */
  read(limit: number): Promise<StreamMessage[]>;
  /** Commits the first `count` messages of the last batch: soon, and at the latest on closing. */
  acknowledge(count: number): Promise<void>;
  /** Commits the whole of the last batch, and waits for the answer. */
  commit(): Promise<CommitOutcome>;
  /** The last offset consumed in each partition, as the service has it. -1 stands for none. */
  committed(): Promise<Position[]>;
  standing(): Promise<Standing>;
  close(): Promise<void>;
}
