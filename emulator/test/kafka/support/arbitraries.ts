import fc from 'fast-check';
import { isPresent } from '../../../src/kafka/wire/field.ts';

const signed = (bits) => fc.integer({ min: -(2 ** (bits - 1)), max: 2 ** (bits - 1) - 1 });
// Long ones cross the writer's chunks, and need varint lengths of several bytes.
const bytes = fc.oneof(
  { weight: 9, arbitrary: fc.uint8Array({ maxLength: 20 }).map((array) => Buffer.from(array)) },
  { weight: 1, arbitrary: fc.integer({ min: 100, max: 20_000 }).map((size) => Buffer.alloc(size, size)) },
);
const LEAVES = {
  boolean: fc.boolean(),
  int8: signed(8),
  int16: signed(16),
  int32: signed(32),
  int64: fc.maxSafeInteger(),
  uuid: fc.uint8Array({ minLength: 16, maxLength: 16 }).map((array) => Buffer.from(array).toString('hex')),
  string: fc.string({ unit: 'grapheme' }),
  bytes,
  records: bytes,
};

/** Any value of the field, as that version reads it. */
export function valuesOf(field, version) {
  if (!isPresent(field, version)) return fc.constant(field.fallback);
  const { kind, entry, shape } = field.layout;
  let values = LEAVES[kind];
  if (kind === 'array') values = fc.array(valuesOf(entry, version), { maxLength: 3 });
  if (kind === 'struct') {
    const members = Object.entries(shape).map(([name, member]) => [name, valuesOf(member, version)]);
    values = fc.record(Object.fromEntries(members), { noNullPrototype: true });
  }
  return field.nullable ? fc.option(values) : values;
}

/** Records are read as one buffer, and written as a list of them. */
export function writable({ layout }, value) {
  if (value === null) return null;
  if (layout.kind === 'records') return [value.subarray(0, 3), value.subarray(3)];
  if (layout.kind === 'array') return value.map((entry) => writable(layout.entry, entry));
  if (layout.kind !== 'struct') return value;
  return Object.fromEntries(
    Object.entries(layout.shape).map(([name, field]) => [name, writable(field, value[name])]),
  );
}
