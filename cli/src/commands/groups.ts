import type { Command } from 'commander';
import { groupName, place, topicName } from '../flags.ts';
import { kafkaContext, printAnswer } from '../kafka-command.ts';

const RESET_EXAMPLES = `
Examples:
  headway groups reset billing --to start
  headway groups reset billing --topic orders --to 15m`;

export function addGroups(program: Command): void {
  const groups = program
    .command('groups')
    .description('list the consumer groups, with their commits and lag')
    .argument('[names...]', 'only these groups')
    .option('--topic <name>', 'only this stream; for reset, instead of KAFKA_TOPIC', topicName)
    .option('--json', 'print JSON instead of a table')
    .addHelpText('after', '\nExample:\n  headway groups --topic orders')
    .action(async (names: string[], { topic }, command: Command) => {
      const context = await kafkaContext(command);
      const { groupsTable, listGroups } = await import('@headway/consumer/admin');
      await printAnswer(command, await listGroups(context, { names, topic }), groupsTable);
    });

  groups
    .command('reset')
    .description('move a group that has no members')
    .argument('<name>', 'the group', groupName)
    .requiredOption('--to <place>', 'start, end, an offset, a time or an age', place)
    .addHelpText('after', RESET_EXAMPLES)
    .action(async (name: string, { to }, command: Command) => {
      const context = await kafkaContext(command);
      const { resetGroup, resetTable } = await import('@headway/consumer/admin');
      await printAnswer(command, await resetGroup(context, name, to), resetTable);
    });
}
