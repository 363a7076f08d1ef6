/** OCI's limit, and very nearly Apache Kafka's default. */
export const MAX_MESSAGE_BYTES = 1024 * 1024;
export const MAX_OCI_KEY_BYTES = 256;

/** What a line leaves out, the Kafka client chooses. */
export interface NewMessage {
  partition?: number;
  timestamp?: number;
  key: Buffer | null;
  headers?: Record<string, Buffer | null>[];
  value: Buffer | null;
}
