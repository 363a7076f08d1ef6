import type { Command } from 'commander';
import { topicName, wholeNumber } from '../flags.ts';
import { kafkaContext, printAnswer } from '../kafka-command.ts';

const EXAMPLES = `
It reads a little of the stream and joins no group. It exits 1 if the data is stale, so that cron can alert.

Example:
  headway status --dotenv .env.production`;

export function addStatus(program: Command): void {
  program
    .command('status')
    .description("show the data's age, the stream's rate and cost, and each group's lag")
    .option('--topic <name>', 'the stream, instead of KAFKA_TOPIC', topicName)
    .option('--stale-after <seconds>', 'the age at which data is stale (default: 180)', wholeNumber(1))
    .option('--json', 'print JSON instead of text')
    .addHelpText('after', EXAMPLES)
    .action(async ({ staleAfter }, command: Command) => {
      const context = await kafkaContext(command);
      const { findStatus, renderStatus } = await import('@headway/consumer/status');
      const status = await findStatus({ ...context, staleAfterSec: staleAfter });
      if (status.isStale) process.exitCode = 1;
      await printAnswer(command, status, renderStatus);
    });
}
