import * as z from 'zod';
import { parsed } from '../parsed.ts';
import { OPERATIONS, PROTOCOLS } from './call.ts';

const KAFKA_STORAGE_ERROR = 56;
const waitMs = z.int().min(1).max(600_000);

const scope = {
  operation: z.enum(OPERATIONS).optional(),
  via: z.enum(PROTOCOLS).optional(),
  /** A name or an OCID. */
  stream: z.string().min(1).max(255).optional(),
  /** With neither `count` nor `durationMs`, a fault lasts until it is removed. */
  count: z.int().min(1).optional(),
  durationMs: z.int().min(1).optional(),
};

const faultRule = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('latency'), ...scope, delayMs: waitMs }),
  z.strictObject({
    kind: z.literal('error'),
    ...scope,
    status: z.int().min(400).max(599).default(503),
    code: z.string().max(255).default('ServiceUnavailable'),
    message: z.string().max(1000).default('The service is currently unavailable'),
    kafkaErrorCode: z.int().min(-1).max(32_767).default(KAFKA_STORAGE_ERROR),
  }),
  z.strictObject({ kind: z.literal('throttle'), ...scope, throttleMs: waitMs.default(1000) }),
  // With `everyMs`, it closes only a connection that has been open for that long.
  z.strictObject({ kind: z.literal('disconnect'), ...scope, everyMs: z.int().min(1).optional() }),
  z.strictObject({ kind: z.literal('lose-reply'), ...scope, operation: z.enum(OPERATIONS).default('put') }),
  z.strictObject({
    kind: z.literal('drop-commit'),
    ...scope,
    operation: z.literal('commit').default('commit'),
  }),
  z.strictObject({
    kind: z.literal('slow-create'),
    ...scope,
    operation: z.literal('admin').default('admin'),
    delayMs: waitMs,
  }),
  z.strictObject({
    kind: z.literal('offset-gap'),
    ...scope,
    operation: z.literal('put').default('put'),
    size: z.int().min(1).max(1_000_000).default(10),
  }),
]);

export type FaultRequest = z.input<typeof faultRule>;
export type FaultRule = z.output<typeof faultRule>;

export function parseFault(request: unknown): FaultRule {
  return parsed(faultRule, request);
}
