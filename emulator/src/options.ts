import type { Logger } from 'pino';
import type { Profile } from './streams/index.ts';

export interface EmulatorOptions {
  /** The address to listen on. Default: `127.0.0.1`. */
  host?: string;
  /** For REST and the console. Default: any free port. */
  port?: number;
  /** Default: any free port. */
  kafkaPort?: number;
  /** A second Kafka port, for clients that come through a mapped port. */
  kafkaExternalPort?: number;
  /** The `HOST:PORT` at which those clients reach it. Default: `localhost` and the same port. */
  kafkaExternalAddress?: string;
  /** Names by which clients may call the emulator, besides `localhost` and IP addresses. */
  allowedHosts?: string[];
  /** Where the data is kept. Default: a temporary folder, which `close()` removes. */
  dataDir?: string;
  /** Skips every sync. It is the default without a `dataDir`, and cannot be used with one. */
  ephemeral?: boolean;
  /** `oci` has OCI's login and limits, and `open` is a plain test broker. Default: `oci`. */
  profile?: Profile;
  /** Streams to have at the start and after each reset, as `POOL/NAME:PARTITIONS`. */
  streams?: string[];
  /** The only Kafka password that logs in. Default: any that is not empty. */
  authToken?: string;
  /** Gets the explanation of each refusal. Default: none. */
  logger?: Logger;
}
