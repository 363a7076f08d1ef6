import * as z from 'zod';
import { BadLineError, type Line } from './lines.ts';
import type { NewMessage } from './message.ts';

const text = z
  .string('must be a string')
  .refine((string) => !/\p{Surrogate}/u.test(string), 'has half a surrogate pair, which UTF-8 cannot hold');
const base64 = z.base64('must be base64, with its padding');
const valueFields = { value: text.nullish(), valueBase64: base64.optional() };
const SECONDS_OR_MICROSECONDS = /^(\d{10}|\d{16})$/;
const ONE_VALUE = 'must have either "value" or "valueBase64"';
const hasOneValue = (fields: { value?: unknown; valueBase64?: unknown }) =>
  (fields.value === undefined) !== (fields.valueBase64 === undefined);
const notAnObject = (example: string) => ({
  error: (issue: z.core.$ZodRawIssue) =>
    issue.code === 'unrecognized_keys'
      ? `has the unknown field ${JSON.stringify(issue.keys[0])}, and must be like ${example}`
      : `must be like ${example}`,
});

const header = z
  .strictObject({ key: text, ...valueFields }, notAnObject('{"key":"name","value":"text"}'))
  .refine(hasOneValue, ONE_VALUE);

const jsonLine = z
  .strictObject(
    {
      partition: z.int('must be a whole number, from 0').min(0).optional(),
      offset: z.unknown().optional(),
      timestamp: z.int('must be a whole number of milliseconds since 1970').min(-1).optional(),
      key: text.nullish(),
      keyBase64: base64.optional(),
      headers: z.array(header, 'must be a list, like [{"key":"name","value":"text"}]').optional(),
      ...valueFields,
    },
    notAnObject('{"key":"k","value":"text"}. To write each line as it is, use --format value'),
  )
  .refine(hasOneValue, ONE_VALUE)
  .refine(
    ({ key, keyBase64 }) => key === undefined || keyBase64 === undefined,
    'must not have both "key" and "keyBase64"',
  )
  // Retention would remove a message of 1970 at once. A line with an offset is from a dump, and so is true.
  .refine(
    ({ offset, timestamp = 0 }) => offset !== undefined || !SECONDS_OR_MICROSECONDS.test(`${timestamp}`),
    'has a "timestamp" that looks like seconds or microseconds. Give milliseconds since 1970',
  );

/** A line of `consume --format json`. Only its value is required, and its offset is ignored. */
export function parseJsonLine(line: Line, defaultKey: Buffer | null): NewMessage {
  const { data, error } = jsonLine.safeParse(parseJson(line));
  if (error) {
    const [{ path, message }] = error.issues as [z.core.$ZodIssue];
    const field = path.length > 0 ? `has a field "${path.join('.')}" that ` : '';
    throw new BadLineError(line.number, `${field}${message}.`);
  }
  return {
    partition: data.partition,
    // Kafka's -1 stands for no timestamp.
    timestamp: data.timestamp === -1 ? undefined : data.timestamp,
    key: bytesOf(data.key, data.keyBase64) ?? defaultKey,
    headers: data.headers?.map(({ key, value, valueBase64 }) => ({ [key]: bytesOf(value, valueBase64) })),
    value: bytesOf(data.value, data.valueBase64),
  };
}

/** Whether `consume --format json` printed this line, in which case it is hardly meant as a value. */
export function isDumpLine({ bytes }: Line): boolean {
  return /^\{"partition":\d+,"offset":\d+,"timestamp":-?\d+,"key/.test(bytes.toString());
}

function parseJson({ number, bytes }: Line): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    // The parser's own message would quote the line, which could hold anything.
    throw new BadLineError(number, 'is not JSON. Give one whole object on each line.');
  }
}

function bytesOf(asText: string | null | undefined, asBase64: string | undefined): Buffer | null {
  if (asBase64 !== undefined) return Buffer.from(asBase64, 'base64');
  return typeof asText === 'string' ? Buffer.from(asText) : null;
}
