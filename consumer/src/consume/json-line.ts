import { isUtf8 } from 'node:buffer';
import { terminalJson } from '@headway/common';
import type { StreamMessage } from '../stream-message.ts';

/** Bytes are text or null under their own name, or else base64 under that name with `Base64` added. */
type Bytes<Name extends string> = { [Key in Name]?: string | null } & { [Key in `${Name}Base64`]?: string };

export type JsonLine = Bytes<'key'> &
  Bytes<'value'> & {
    partition: number;
    offset: number;
    /** In epoch milliseconds. */
    timestamp: number;
    headers: ({ key: string } & Bytes<'value'>)[];
  };

/** All of a message as one line of JSON. */
export function jsonLine({ partition, offset, timestamp, key, headers = [], value }: StreamMessage): string {
  const line: JsonLine = {
    partition,
    offset,
    timestamp,
    ...bytesAs('key', key),
    headers: jsonHeaders(headers),
    ...bytesAs('value', value),
  };
  return terminalJson(JSON.stringify(line));
}

export function jsonHeaders(headers: Record<string, Buffer>[]): JsonLine['headers'] {
  return headers.flatMap(Object.entries).map(([name, bytes]) => ({ key: name, ...bytesAs('value', bytes) }));
}

function bytesAs<Name extends string>(name: Name, bytes: Buffer | null): Bytes<Name> {
  const isText = bytes === null || isUtf8(bytes);
  return (
    isText ? { [name]: bytes?.toString() ?? null } : { [`${name}Base64`]: bytes.toString('base64') }
  ) as Bytes<Name>;
}

export function jsonLines(messages: StreamMessage[]): Buffer {
  return Buffer.from(messages.map((message) => `${jsonLine(message)}\n`).join(''));
}
