import type { Logger } from 'pino';
import * as z from 'zod';
import { parsed } from './streams/index.ts';

const text = z.string().min(1);
const port = z.int().min(0).max(65_535);

const FIELDS = {
  /** The address to listen on. Default: `127.0.0.1`. */
  host: text.default('127.0.0.1'),
  /** For REST and the console. Default: any free port. */
  port: port.default(0),
  /** Default: any free port. */
  kafkaPort: port.default(0),
  /** A second Kafka port, for clients that come through a mapped port. */
  kafkaExternalPort: port.optional(),
  /** The `HOST:PORT` at which those clients reach it. Default: `localhost` and the same port. */
  kafkaExternalAddress: text.optional(),
  /** Names by which clients may call the emulator, besides `localhost` and IP addresses. */
  allowedHosts: z.array(text).default([]),
  /** Where the data is kept. Default: a temporary folder, which `close()` removes. */
  dataDir: text.optional(),
  /** Skips every sync. It is the default without a `dataDir`, and cannot be used with one. */
  ephemeral: z.boolean().optional(),
  /** `oci` has OCI's login and limits, and `open` is a plain test broker. Default: `oci`. */
  profile: z.enum(['oci', 'open']).default('oci'),
  /** Streams to have at the start and after each reset, as `POOL/NAME:PARTITIONS`. */
  streams: z.array(text).default([]),
  /** As `STREAM=FILE`: each line of the file goes into the stream if it is empty, at the start and after each reset. */
  seed: z.array(text).default([]),
  /** A file that holds the client settings for as long as the emulator serves. */
  envOut: text.optional(),
  /** The only Kafka password that logs in. Default: any that is not empty. */
  authToken: text.optional(),
  /** The PEM file of the RSA key that signatures are checked against. Default: they are not checked. */
  publicKey: text.optional(),
  /** Gets the explanation of each refusal. Default: none. */
  logger: z.custom<Logger>(isLogger, 'Give a pino logger').optional(),
};

const schema = z
  .strictObject(FIELDS, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `There is no option ${issue.keys.join(' or ')}. The options are ${Object.keys(FIELDS).join(', ')}`
        : undefined,
  })
  .refine(
    ({ ephemeral, dataDir }) => !ephemeral || dataDir === undefined,
    'An ephemeral emulator uses a temporary folder, so it takes no data folder',
  )
  .refine(
    (options) => options.kafkaExternalAddress === undefined || options.kafkaExternalPort !== undefined,
    'An external Kafka address needs an external Kafka port to listen on',
  );

export type EmulatorOptions = z.input<typeof schema>;
export type CheckedOptions = z.output<typeof schema>;

export function checkOptions(options: EmulatorOptions): CheckedOptions {
  return parsed(schema, options);
}

function isLogger(value: unknown): boolean {
  return typeof (value as Logger | null)?.warn === 'function';
}
