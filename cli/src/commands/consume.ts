import { fstatSync, writeFileSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { wholeNumber } from '../flags.ts';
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

      const print = fstatSync(process.stdout.fd).isFile() ? printToFile : printToStream;
      // Each write hears of its own failure.
      process.stdout.on('error', () => {});
      try {
        await consume({
          ...context,
          group,
          via,
          max,
          untilIdle,
          write: ({ value }) => print(valueLine(value)),
        });
      } catch (error) {
        // A closed pipe is how `head` says that it has enough.
        if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
      }
      // A write to a pipe that nobody reads, or a commit to a broker that is down, would keep the process alive.
      process.exit();
    });
}

function groupName(text: string): string {
  if (text.trim() !== '' && text.length <= 255) return text;
  throw new InvalidArgumentError('Give a name of 1 to 255 characters.');
}

/** Settles once the operating system has taken the line, which is when it counts as printed. */
function printToStream(line: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(`${line}\n`, (error) => (error ? reject(error) : resolve()));
  });
}

/** When a filling disk takes only part of a line, `process.stdout` reports success. This throws. */
function printToFile(line: string): void {
  writeFileSync(process.stdout.fd, `${line}\n`);
}
