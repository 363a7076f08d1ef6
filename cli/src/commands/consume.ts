import { type Command, Option } from 'commander';
import { groupName, wholeNumber } from '../flags.ts';
import { print } from '../print.ts';
import { stopSignal } from '../stop-signal.ts';

const EXAMPLES = `
A new group starts at the oldest message. Only what has been printed is committed.

Examples:
  headway consume --max 10
  headway consume --via rest --group archive --until-idle >> arrivals.jsonl`;

export function addConsume(program: Command): void {
  program
    .command('consume')
    .description('print each message of the stream as one line')
    .option('--group <name>', 'the consumer group, which remembers where you were', groupName, 'headway')
    .addOption(new Option('--via <protocol>', 'how to read').choices(['kafka', 'rest']).default('kafka'))
    .option('--max <count>', 'stop after this many messages', wholeNumber(1))
    .option('--until-idle', 'stop when there is nothing more to read')
    .addHelpText('after', EXAMPLES)
    .action(async (_flags, command: Command) => {
      const { dotenv, group, via, max, untilIdle } = command.optsWithGlobals();
      const { createLogger, loadSettings } = await import('@headway/common');
      const { consume, valueLine } = await import('@headway/consumer');
      const settings = loadSettings({ dotenv, needs: [via] });
      const context = { settings, logger: createLogger(settings.LOG_LEVEL), signal: stopSignal() };

      await consume({
        ...context,
        group,
        via,
        max,
        untilIdle,
        write: ({ value }) => print(`${valueLine(value)}\n`),
      });
    });
}
