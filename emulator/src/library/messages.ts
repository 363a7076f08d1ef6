import { isUtf8 } from 'node:buffer';
import { isUint8Array } from 'node:util/types';
import * as z from 'zod';
import { MIB, type Partition, parsed, type Service, type Stream, StreamingError } from '../streams/index.ts';

const READ_STEP = { limit: 10_000, maxBytes: 8 * MIB };

const bytes = z
  .union([z.string(), z.custom<Uint8Array>(isUint8Array)], 'Give a string or bytes')
  .transform((data) => Buffer.from(data));
const record = z.strictObject({
  key: bytes.nullable().default(null),
  value: bytes.nullable(),
  headers: z.array(z.strictObject({ key: z.string(), value: bytes.nullable() })).optional(),
  /** Default: by the key, or in turn without one. */
  partition: z.int().min(0).optional(),
});
const isBareValue = (message: unknown) => typeof message === 'string' || isUint8Array(message);
const newMessages = z.array(
  z.preprocess((message) => (isBareValue(message) ? { value: message } : message), record),
);
const readOptions = z.strictObject({
  /** Default: all of them. */
  partition: z.int().min(0).optional(),
  /** The first offset wanted, in each partition. */
  from: z.int().min(0).default(0),
  /** The most messages in all. */
  limit: z.int().min(0).optional(),
  /** `buffer` gives keys and values as bytes. Default: `utf8`. */
  encoding: z.enum(['utf8', 'buffer']).default('utf8'),
});

export type NewMessage = string | Uint8Array | z.input<typeof record>;
export type ReadOptions = z.input<typeof readOptions>;

export interface StoredMessage<Data = string> {
  partition: number;
  offset: number;
  /** In milliseconds since 1970. */
  timestamp: number;
  key: Data | null;
  value: Data | null;
  headers: { key: string; value: Data | null }[];
}

export async function putMessages(service: Service, stream: Stream, messages: readonly NewMessage[]) {
  const entries = await service.puts.load(stream, parsed(newMessages, messages));
  return entries.map(({ partition, offset }) => ({ partition, offset }));
}

export async function readMessages(service: Service, stream: Stream, options: ReadOptions = {}) {
  const { partition: only, from, limit = Infinity, encoding } = parsed(readOptions, options);
  const partitions =
    only === undefined ? service.partitions.of(stream) : [service.partitions.get(stream, only)];
  const messages: StoredMessage<string | Buffer>[] = [];
  for (const partition of partitions) {
    const { startOffset, endOffset } = await partition.bounds();
    let next = Math.max(from, startOffset);
    while (next < endOffset && messages.length < limit) {
      const step = { ...READ_STEP, limit: Math.min(READ_STEP.limit, limit - messages.length) };
      const records = await partition.peek(next, step);
      for (const { offset, timestampMs, key, value, headers } of records) {
        const decoded = (data: Buffer | null) =>
          data && encoding === 'utf8' ? text(data, partition, offset) : data;
        messages.push({
          partition: partition.index,
          offset,
          timestamp: timestampMs,
          key: decoded(key),
          value: decoded(value),
          headers: headers.map((header) => ({ key: header.key, value: decoded(header.value) })),
        });
      }
      next = (records.at(-1)?.offset ?? endOffset) + 1;
    }
  }
  return messages;
}

function text(data: Buffer, { index }: Partition, offset: number): string {
  if (isUtf8(data)) return data.toString();
  throw new StreamingError(
    'invalid',
    `The message at offset ${offset} of partition ${index} is not UTF-8 text. Read it with { encoding: 'buffer' }.`,
  );
}
