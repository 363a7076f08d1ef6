import type { Bounds } from '@headway/common/kafka';

export interface OutgoingMessage {
  key: string;
  value: Buffer;
}

/** What a new connection finds. A broker may give no topic id, and may refuse to say where partitions end. */
export interface StreamFacts {
  topicId: string | undefined;
  bounds: Bounds[] | undefined;
}

export interface Receipt {
  /** Each with its place in the batch. Any other message may or may not have landed. */
  acknowledged: { index: number; partition: number; offset: number }[];
  /** Set unless all were acknowledged. */
  failure?: Error;
}

/** Where messages go: Kafka, or standard output in a dry run. */
export interface Publisher {
  /** Connects if need be. Only a new connection reports on the stream. */
  connect(): Promise<StreamFacts | undefined>;
  /** Resolves once every message has been acknowledged or given up on. */
  send(messages: OutgoingMessage[]): Promise<Receipt>;
  close(): Promise<void>;
}
