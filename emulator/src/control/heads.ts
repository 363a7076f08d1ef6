import * as z from 'zod';
import { rfc3339 } from '../rest/time.ts';
import { type Head, parsed, type Service, type Stream } from '../streams/index.ts';

/** A message as GetMessages shows it, with the key and the value in base64. */
export interface MessageView {
  stream: string;
  partition: string;
  key: string | null;
  value: string | null;
  offset: number;
  timestamp: string;
}

export interface HeadView {
  /** In base64. */
  key: string;
  /** Null when the head is empty. */
  message: MessageView | null;
  emptySince?: string;
}

const paging = z.object({
  limit: z.int().min(1).max(1000).default(100),
  page: z.hex('not a value of opc-next-page').optional(),
});

export async function getHead(
  service: Service,
  streamId: string,
  key: Uint8Array | string,
): Promise<HeadView> {
  const stream = service.streams.active(streamId);
  return headView(stream, await service.heads.get(stream, Buffer.from(key)));
}

/** In the order of the keys' bytes. `nextPage` is the `page` of the next call. */
export async function listHeads(
  service: Service,
  streamId: string,
  options: { limit?: number; page?: string } = {},
): Promise<{ heads: HeadView[]; nextPage?: string }> {
  const stream = service.streams.active(streamId);
  const { heads, nextPage } = await service.heads.list(stream, parsed(paging, options));
  return {
    heads: heads.map((head) => headView(stream, head)),
    nextPage: nextPage && shortestAfter(heads.at(-1)?.key.toString('hex') ?? '', nextPage),
  };
}

/** A page is named by its first key, in hex. That must fit in a header, and its beginning serves as well. */
function shortestAfter(lastKey: string, nextKey: string): string {
  let shared = 0;
  while (shared < lastKey.length && lastKey[shared] === nextKey[shared]) shared++;
  return nextKey.slice(0, shared + 1);
}

export function messageView(stream: Stream, message: NonNullable<Head['message']>): MessageView {
  return {
    stream: stream.name,
    partition: String(message.partition),
    key: message.key?.toString('base64') ?? null,
    value: message.value?.toString('base64') ?? null,
    offset: message.offset,
    timestamp: rfc3339(message.timestampMs),
  };
}

function headView(stream: Stream, head: Head): HeadView {
  const key = head.key.toString('base64');
  if (head.message) return { key, message: messageView(stream, head.message) };
  return { key, message: null, emptySince: rfc3339(head.emptySinceMs) };
}
