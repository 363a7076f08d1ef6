import { parseDotenv, type Variables } from '@headway/common';
import { ocid } from '@headway/emulator/server';
import { call } from '../clients/http.ts';
import type { Scope } from '../scope.ts';
import { freePort, HEADWAY, Program } from './process.ts';

export const TOPIC = 'bench';
const POOL = 'DefaultPool';
/** A stream made by `--stream` has an OCID that follows from its name. */
export const STREAM_ID = ocid('stream', `${POOL}/${TOPIC}`);

export interface EmulatorProcess {
  program: Program;
  endpoint: string;
  kafkaPort: number;
  /** Where a client without a login reaches TOPIC. */
  brokers: string;
}

/** The built `headway emulator --profile open`, once it serves. Without a `dataDir` it is ephemeral. */
export async function startEmulator(
  scope: Scope,
  { dataDir, partitions = 1, build }: { dataDir?: string; partitions?: number; build?: string } = {},
): Promise<EmulatorProcess> {
  const [port, kafkaPort] = await Promise.all([freePort(), freePort()]);
  const program = new Program(scope, [
    ...(build ? [process.execPath, build] : HEADWAY),
    'emulator',
    '--profile=open',
    `--port=${port}`,
    `--kafka-port=${kafkaPort}`,
    `--stream=${POOL}/${TOPIC}:${partitions}`,
    dataDir ? `--data-dir=${dataDir}` : '--ephemeral',
  ]);
  const endpoint = `http://127.0.0.1:${port}`;
  await program.answered(() => call(`${endpoint}/_emulator/health`));
  return { program, endpoint, kafkaPort, brokers: `127.0.0.1:${kafkaPort}` };
}

/** The settings for a client that logs in over SASL_SSL. */
export async function loginVariables({ endpoint }: EmulatorProcess): Promise<Variables> {
  return parseDotenv((await call(`${endpoint}/_emulator/env?pool=${POOL}`)).text);
}
