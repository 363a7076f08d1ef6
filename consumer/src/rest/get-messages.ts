import type { StreamMessage } from '../stream-message.ts';
import type { RestStream } from './client.ts';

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
  const messages = items.map(({ partition, offset, value }) => ({
    partition: Number(partition),
    offset,
    value: typeof value === 'string' ? Buffer.from(value, 'base64') : null,
  }));
  return { messages, nextCursor: opcNextCursor };
}
