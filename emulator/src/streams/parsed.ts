import type { z } from 'zod';
import { StreamingError } from './errors.ts';

/** The input as the schema reads it, or an error that names each bad field. */
export function parsed<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) =>
    path.length ? `${path.join('.')}: ${message}` : message,
  );
  throw new StreamingError('invalid', problems.slice(0, 10).join('; '));
}
