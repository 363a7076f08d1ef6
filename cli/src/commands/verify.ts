import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Target } from '@headway/consumer/verify';
import { type Command, Option } from 'commander';
import { stopSignal } from '../stop-signal.ts';

const MEMBER_COMMAND = 'verify-member';
const EXAMPLES = `
With no --topic or --stream-id, it checks an emulator of its own and ignores your settings.
With one, it writes test messages to that stream, so give it a scratch one.

Examples:
  headway verify
  headway verify --topic scratch --json`;

export function addVerify(program: Command): void {
  program
    .command('verify')
    .description('check that group commits resume correctly')
    .addOption(new Option('--via <protocol>', 'check only this protocol').choices(['kafka', 'rest']))
    .option('--topic <name>', 'a scratch topic, reached with your Kafka settings')
    .option('--stream-id <ocid>', 'a scratch stream, reached at OCI_STREAMING_ENDPOINT')
    .option('--scenario <names...>', 'run only these scenarios')
    .option('--json', 'print the report as JSON')
    .addHelpText('after', EXAMPLES)
    .action(runVerify);

  // The consumers that verify starts and kills are this same program.
  program.command(MEMBER_COMMAND, { hidden: true }).action(async () => {
    const { serveAsMember } = await import('@headway/consumer/verify-member');
    await serveAsMember();
  });
}

async function runVerify(_flags: unknown, command: Command): Promise<void> {
  const { dotenv, via, topic, streamId, scenario, json } = command.optsWithGlobals();
  const { createLogger, loadKafkaClient, loadVariables, parseSettings, SettingsError, terminalJson } =
    await import('@headway/common');
  const { givenStream, reportTable, verify } = await import('@headway/consumer/verify');

  const isEmbedded = topic === undefined && streamId === undefined;
  if (isEmbedded && dotenv !== undefined) {
    throw new SettingsError([
      '--dotenv would be ignored, because no stream is named. Add --topic or --stream-id to test a scratch ' +
        "stream with those settings, or leave --dotenv out to test verify's own emulator",
    ]);
  }
  const variables = isEmbedded ? { LOG_LEVEL: process.env.LOG_LEVEL } : loadVariables(dotenv);
  const context = { logger: createLogger(parseSettings(variables).LOG_LEVEL), signal: stopSignal() };
  const where = isEmbedded
    ? { target: startOwnEmulator, vias: via ? [via] : ['kafka', 'rest'] }
    : await givenStream({ topic, streamId, via }, variables, context);
  // Says once that the client is missing, where each scenario would say it again.
  if (where.vias.includes('kafka')) await loadKafkaClient();

  const report = await verify({
    ...context,
    ...where,
    only: scenario,
    command: [String(process.argv[1]), MEMBER_COMMAND],
  });
  console.log(json ? terminalJson(JSON.stringify(report, null, 2)) : reportTable(report));
  process.exitCode = report.ok ? 0 : 1;
}

async function startOwnEmulator(): Promise<Target> {
  const { startEmulator } = await import('@headway/emulator');
  const dataDir = await mkdtemp(join(tmpdir(), 'headway-verify-'));
  const removeFolder = () => rm(dataDir, { recursive: true, force: true });
  let emulator = await startEmulator({ dataDir, streams: ['verify/scratch:3'] }).catch(async (error) => {
    await removeFolder();
    throw error;
  });
  return {
    variables: emulator.env('verify'),
    isUnsigned: true,
    async restartBroker() {
      const { port, kafkaPort } = emulator;
      await emulator.close();
      emulator = await startEmulator({ dataDir, port, kafkaPort });
    },
    close: () => emulator.close().finally(removeFolder),
  };
}
