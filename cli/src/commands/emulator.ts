import { type Command, Option } from 'commander';
import { portNumber } from '../flags.ts';
import { stopSignal } from '../stop-signal.ts';

const HELP = `
Variables (also read from .env):
  EMULATOR_AUTH_TOKEN, EMULATOR_AUTH_TOKEN_FILE   the only Kafka password that logs in
  EMULATOR_ALLOWED_HOSTS                          as --allow-host, with commas between
  EMULATOR_KAFKA_EXTERNAL_PORT, EMULATOR_KAFKA_EXTERNAL_ADDRESS

Example:
  headway emulator --stream tfl-stream-pool/tfl-arrivals:1
  curl 'http://127.0.0.1:4599/_emulator/env?pool=tfl-stream-pool' > emulator.env`;

const repeatable = (value: string, earlier: string[] = []) => [...earlier, value];

export function addEmulator(program: Command): void {
  program
    .command('emulator')
    .description('run OCI Streaming on this machine')
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--port <port>', 'for REST and the console; 0 takes a free one', portNumber, 4599)
    .option('--kafka-port <port>', 'for Kafka, with or without TLS; 0 takes a free one', portNumber, 9092)
    .option('--data-dir <folder>', 'where the data is kept', '.headway/emulator')
    .addOption(new Option('--ephemeral', 'use a temporary folder, and skip syncs').conflicts('dataDir'))
    .addOption(
      new Option('--profile <name>', "oci: OCI's login and limits; open: a plain test broker")
        .choices(['oci', 'open'])
        .default('oci'),
    )
    .option('--stream <POOL/NAME:PARTITIONS>', 'make this stream unless it is there (repeatable)', repeatable)
    .option('--allow-host <name>', 'a host name that clients may use (repeatable)', repeatable)
    .option('--kafka-external-port <port>', 'a second Kafka port, to be mapped', portNumber)
    .option('--kafka-external-address <HOST:PORT>', 'where clients reach that port')
    .addHelpText('after', HELP)
    .action(async (_, command: Command) => {
      const signal = stopSignal();
      const { runEmulator } = await import('../emulator/run.ts');
      await runEmulator(command.optsWithGlobals(), signal);
    });
}
