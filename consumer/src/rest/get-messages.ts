import type { StreamMessage } from '../stream-message.ts';
import type { RestStream } from './client.ts';

/** OCI allows five gets a second on a partition, and has no long poll. */
export const BUSY_PAUSE_MS = 200;
export const IDLE_PAUSE_MS = 500;

export interface Page {
  messages: StreamMessage[];
  nextCursor: string;
}

export async function getMessages(
  { client, streamId }: RestStream,
  cursor: string,
  limit: number,
): Promise<Page> {
  const { items, opcNextCursor } = await client.getMessages({ streamId, cursor, limit });
  const messages = items.map(({ partition, offset, timestamp, key, value }) => ({
    partition: Number(partition),
    offset,
    // Fields that the SDK types as dates arrive as text.
    timestamp: new Date(timestamp).getTime(),
    key: decode(key),
    value: decode(value),
  }));
  return { messages, nextCursor: opcNextCursor };
}

function decode(base64: string | null | undefined): Buffer | null {
  return typeof base64 === 'string' ? Buffer.from(base64, 'base64') : null;
}
