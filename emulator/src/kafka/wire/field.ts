import type { Reader } from './reader.ts';
import type { Writer } from './writer.ts';

/** One version of a message. Flexible versions have varint lengths, and tagged fields after each struct. */
export interface Dialect {
  version: number;
  flexible: boolean;
}

export interface Codec<Read, Written = Read> {
  read(reader: Reader): Read;
  write(writer: Writer, value: Written): void;
}

export type AnyField = Field<unknown, unknown>;
export type Shape = Record<string, AnyField>;

/** What a field is made of, for code that walks a schema. */
export type Layout =
  | { kind: 'boolean' | 'int8' | 'int16' | 'int32' | 'int64' | 'uuid' | 'string' | 'bytes' | 'records' }
  | { kind: 'array'; entry: AnyField }
  | { kind: 'struct'; shape: Shape };

/** A field of a message, in all of its versions. */
export interface Field<Read, Written = Read> {
  layout: Layout;
  nullable: boolean;
  firstVersion: number;
  lastVersion: number;
  /** What is read in a version that lacks the field, and written when no value is given. */
  fallback: Read;
  compile(dialect: Dialect): Codec<Read, Written>;
  since(version: number): Field<Read, Written>;
  until(version: number): Field<Read, Written>;
  /** Sets the fallback, which makes the field optional to write. */
  or(fallback: Read): Field<Read, Written | undefined>;
}

export type ReadOf<F> = F extends { fallback: infer Read } ? Read : never;
export type WrittenOf<F> = F extends Field<infer _Read, infer Written> ? Written : never;

export function field<Read, Written = Read>(
  layout: Layout,
  fallback: Read,
  compile: (dialect: Dialect) => Codec<Read, Written>,
): Field<Read, Written> {
  return {
    layout,
    nullable: fallback === null,
    firstVersion: 0,
    lastVersion: Number.POSITIVE_INFINITY,
    fallback,
    compile,
    since(firstVersion) {
      return { ...this, firstVersion };
    },
    until(lastVersion) {
      return { ...this, lastVersion };
    },
    or(fallback) {
      return { ...this, fallback };
    },
  };
}

export function isPresent({ firstVersion, lastVersion }: AnyField, version: number): boolean {
  return firstVersion <= version && version <= lastVersion;
}
