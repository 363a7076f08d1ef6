// The shapes of requests. Rules about their values (a name's letters, a quota) belong to `streams/`.
import * as z from 'zod';
import { invalidParameter, missingParameter } from './http/rest-error.ts';

/** Throws OCI's 400, which names the first wrong field. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  name = 'The request body',
): z.output<Schema> {
  const result = schema.safeParse(input, { reportInput: true });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const field = issue?.path.join('.') || name;
  if (issue?.input == null) throw missingParameter(field);
  throw invalidParameter(`${field}: ${issue?.message}`);
}

/** For a field that only some values of another field call for. */
export function required<T>(field: string, value: T | undefined): T {
  if (value === undefined) throw missingParameter(field);
  return value;
}

/** Some SDKs send null for a field that was left out. */
export function optional<Schema extends z.ZodType>(schema: Schema) {
  return schema.nullish().transform((value) => value ?? undefined);
}

export function anyCase<const Values extends readonly [string, ...string[]]>(values: Values) {
  return z.string().toUpperCase().pipe(z.enum(values));
}

export function wholeNumberText(min: number, max: number) {
  return z
    .string()
    .regex(/^-?\d+$/, 'expected a whole number')
    .transform(Number)
    .pipe(z.number().min(min).max(max));
}

export const text = z.string().min(1).max(255);

export const timeMs = z.iso
  .datetime({ offset: true, error: 'expected an RFC 3339 time, such as 2026-04-20T09:30:00Z' })
  .transform(Date.parse);
