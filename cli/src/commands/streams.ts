import type { Command } from 'commander';
import { topicName } from '../flags.ts';
import { kafkaContext, printAnswer } from '../kafka-command.ts';

export function addStreams(program: Command): void {
  program
    .command('streams')
    .description('list the streams, with their partitions and offsets')
    .option('--topic <name>', 'only this stream', topicName)
    .option('--json', 'print JSON instead of a table')
    .addHelpText('after', '\nExample:\n  headway streams --json')
    .action(async ({ topic }, command: Command) => {
      const context = await kafkaContext(command);
      const { listStreams, streamsTable } = await import('@headway/consumer/admin');
      await printAnswer(command, await listStreams(context, topic), streamsTable);
    });
}
