import type { Change } from '../changes/change.ts';

/** For each partition, the offset that its next message gets. */
export type EndOffsets = Record<string, number>;

export interface Receipt {
  /** Any other message may or may not have landed. */
  acknowledged: Change[];
  endsBefore: EndOffsets;
  endsAfter: EndOffsets;
  /** Set unless all were acknowledged. */
  failure?: Error;
}

/** Where messages go: Kafka, or standard output in a dry run. */
export interface Publisher {
  /** Connects if need be. Only a new connection reports where the stream ends. */
  open(deadline: AbortSignal): Promise<EndOffsets>;
  /** Resolves once every message has been acknowledged or given up on. */
  send(messages: Change[], deadline: AbortSignal): Promise<Receipt>;
  close(): Promise<void>;
}
