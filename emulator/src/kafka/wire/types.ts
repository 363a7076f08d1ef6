// The types of Kafka's protocol, from which each API declares its request and its response.
import {
  type Codec,
  type Dialect,
  type Field,
  field,
  isPresent,
  type Layout,
  type ReadOf,
  type Shape,
  type WrittenOf,
} from './field.ts';
import { MalformedRequestError, type Reader } from './reader.ts';
import { sizeOf, type Writer } from './writer.ts';

export const NO_BYTES: Buffer = Buffer.alloc(0);
export const NO_UUID = '0'.repeat(32);

export const boolean = field<boolean>({ kind: 'boolean' }, false, () => ({
  read: (reader) => reader.bytes[reader.advance(1)] !== 0,
  write: (writer, value) => writer.int8(Number(value)),
}));

export const int8 = field<number>({ kind: 'int8' }, 0, () => ({
  read: (reader) => reader.bytes.readInt8(reader.advance(1)),
  write: (writer, value) => writer.int8(value),
}));

const INT16: Codec<number> = {
  read: (reader) => reader.int16(),
  write: (writer, value) => writer.int16(value),
};
const INT32: Codec<number> = {
  read: (reader) => reader.int32(),
  write: (writer, value) => writer.int32(value),
};
export const int16 = field<number>({ kind: 'int16' }, 0, () => INT16);
export const int32 = field<number>({ kind: 'int32' }, 0, () => INT32);

/** The largest double that fits an int64: Java's Long.MAX_VALUE rounds up past it when read. */
const MAX_INT64 = 2 ** 63 - 1024;

/** A number, exact up to 2^53, which no offset or time in milliseconds reaches. */
export const int64 = field<number>({ kind: 'int64' }, 0, () => ({
  read: (reader) => Math.min(reader.int32() * 2 ** 32 + (reader.int32() >>> 0), MAX_INT64),
  write(writer, value) {
    writer.int32(Math.floor(value / 2 ** 32));
    writer.int32(value | 0);
  },
}));

/** As 32 hex digits. */
export const uuid = field<string>({ kind: 'uuid' }, NO_UUID, () => ({
  read: (reader) => reader.view(16).toString('hex'),
  write: (writer, value) => writer.bytes(Buffer.from(value, 'hex')),
}));

const COMPACT_LENGTH: Codec<number> = {
  read: (reader) => reader.unsignedVarint() - 1,
  write: (writer, length) => writer.unsignedVarint(length + 1),
};

/** The content that follows a length. */
interface Content<Read, Written> {
  read(reader: Reader, length: number): Read;
  write(writer: Writer, value: Written, length: Codec<number>): void;
}

/** Anything that follows its length, where a length of -1 means null. */
function sized<Read, Written = Read>(
  layout: Layout,
  classicLength: Codec<number>,
  contentIn: (dialect: Dialect) => Content<Read, Written>,
) {
  return field<Read | null, Written | null>(layout, null, (dialect) => {
    const length = dialect.flexible ? COMPACT_LENGTH : classicLength;
    const content = contentIn(dialect);
    return {
      read(reader) {
        const size = length.read(reader);
        return size < 0 ? null : content.read(reader, size);
      },
      write: (writer, value) =>
        value === null ? length.write(writer, -1) : content.write(writer, value, length),
    };
  });
}

function required<Read, Written>(nullable: Field<Read | null, Written | null>, empty: Read) {
  return field<Read, Written>(nullable.layout, empty, (dialect) => {
    const { read, write } = nullable.compile(dialect);
    return {
      read(reader) {
        const value = read(reader);
        if (value === null) throw new MalformedRequestError(`a required ${nullable.layout.kind} is null`);
        return value;
      },
      write,
    };
  });
}

/** The most that a classic string's length can say. Names are echoed, so flexible versions keep to it too. */
const MAX_STRING_BYTES = 32_767;

export const nullableString = sized<string>({ kind: 'string' }, INT16, () => ({
  read(reader, sizeBytes) {
    const text = reader.view(sizeBytes).toString();
    if (Buffer.byteLength(text) <= MAX_STRING_BYTES) return text;
    throw new MalformedRequestError(`a string is longer than ${MAX_STRING_BYTES} bytes`);
  },
  write(writer, text, length) {
    const encoded = Buffer.from(text).subarray(0, MAX_STRING_BYTES);
    length.write(writer, encoded.length);
    writer.bytes(encoded);
  },
}));
export const string = required<string, string>(nullableString, '');

/** Copied when read, since a group keeps these long after their frame. */
export const nullableBytes = sized<Buffer>({ kind: 'bytes' }, INT32, () => ({
  read: (reader, sizeBytes) => Buffer.from(reader.view(sizeBytes)),
  write(writer, value, length) {
    length.write(writer, value.length);
    writer.bytes(value);
  },
}));
export const bytes = required<Buffer, Buffer>(nullableBytes, NO_BYTES);

/** Record batches, never copied: read as a view of the frame, and written from the log's own buffers. */
export const records = sized<Buffer, readonly Buffer[]>({ kind: 'records' }, INT32, () => ({
  read: (reader, sizeBytes) => reader.view(sizeBytes),
  write(writer, batches, length) {
    length.write(writer, sizeOf(batches));
    for (const batch of batches) writer.bytes(batch);
  },
}));

export function nullableArray<Read, Written>(entry: Field<Read, Written>) {
  return sized<Read[], readonly Written[]>({ kind: 'array', entry }, INT32, (dialect) => {
    const { read, write } = entry.compile(dialect);
    return {
      read(reader, count) {
        reader.countEntries(count);
        const entries: Read[] = [];
        while (entries.length < count) entries.push(read(reader));
        return entries;
      },
      write(writer, entries, length) {
        length.write(writer, entries.length);
        for (const value of entries) write(writer, value);
      },
    };
  });
}

export function array<Read, Written>(entry: Field<Read, Written>) {
  return required<Read[], readonly Written[]>(nullableArray(entry), []);
}

export type ReadShape<S extends Shape> = { [Name in keyof S]: ReadOf<S[Name]> };
type OptionalNames<S extends Shape> = {
  [Name in keyof S]: undefined extends WrittenOf<S[Name]> ? Name : never;
}[keyof S];
export type WrittenShape<S extends Shape> = {
  [Name in Exclude<keyof S, OptionalNames<S>>]: WrittenOf<S[Name]>;
} & {
  [Name in OptionalNames<S>]?: WrittenOf<S[Name]>;
};

export function struct<S extends Shape>(shape: S): Field<ReadShape<S>, WrittenShape<S>> {
  const members = Object.entries(shape);
  const fallbacks = Object.fromEntries(members.map(([name, { fallback }]) => [name, fallback]));
  return field({ kind: 'struct', shape }, fallbacks as ReadShape<S>, (dialect) => {
    const present = members
      .filter(([, member]) => isPresent(member, dialect.version))
      .map(([name, member]) => ({ name, fallback: member.fallback, codec: member.compile(dialect) }));
    return {
      read(reader) {
        const value = { ...fallbacks };
        for (const { name, codec } of present) value[name] = codec.read(reader);
        if (dialect.flexible) reader.skipTaggedFields();
        return value as ReadShape<S>;
      },
      write(writer, value: Record<string, unknown>) {
        for (const { name, fallback, codec } of present) {
          codec.write(writer, value[name] === undefined ? fallback : value[name]);
        }
        if (dialect.flexible) writer.unsignedVarint(0);
      },
    };
  });
}

/** An array of structs, which most of the protocol is. */
export function list<S extends Shape>(shape: S) {
  return array(struct(shape));
}
