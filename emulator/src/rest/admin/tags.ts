import * as z from 'zod';
import { optional, text } from '../validation.ts';

const MAX_ENTRIES = 64;

function entries<Value extends z.ZodType>(value: Value) {
  return z
    .record(text, value)
    .refine((record) => Object.keys(record).length <= MAX_ENTRIES, `expected at most ${MAX_ENTRIES} entries`);
}

const tagText = z.string().max(256);
const scalar = z.union(
  [tagText, z.number(), z.boolean()],
  'expected a number, a boolean or up to 256 characters',
);

export const tags = {
  freeformTags: optional(entries(tagText)),
  definedTags: optional(entries(entries(scalar))),
};

export const securityAttributes = optional(entries(entries(z.union([scalar, entries(scalar)]))));
