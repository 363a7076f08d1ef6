import { type Command, Option } from 'commander';
import { topicName } from '../flags.ts';
import { kafkaContext } from '../kafka-command.ts';

const EXAMPLES = `
It exits 0 only when every message is acknowledged. A file is checked whole before anything is written.

Examples:
  echo hello | headway put --topic orders --key order-1
  headway consume --format json --until-idle > dump.jsonl
  headway put dump.jsonl --format json --topic copy`;

export function addPut(program: Command): void {
  program
    .command('put')
    .description('write a message to the stream for each line')
    .argument('[file]', 'UTF-8 text (default: standard input)')
    .option('--topic <name>', 'the stream, instead of KAFKA_TOPIC', topicName)
    .option('--key <text>', 'the key of each message that has none')
    .addOption(
      new Option(
        '--format <name>',
        'each line is a value (the default), or as consume --format json prints it',
      ).choices(['value', 'json']),
    )
    .addHelpText('after', EXAMPLES)
    .action(async (file: string | undefined, { format, key }, command: Command) => {
      const context = await kafkaContext(command);
      const { describeTally, ProgressLine, put } = await import('@headway/consumer/put');
      if (!file && process.stdin.isTTY) console.error('Type one message a line, and end with Ctrl-D.');
      const progress = new ProgressLine(process.stderr);
      const written = await put({
        ...context,
        file,
        format,
        key,
        onProgress: progress.show.bind(progress),
      }).finally(() => progress.clear());
      console.error(`Wrote ${describeTally(written)} to ${context.settings.KAFKA_TOPIC}.`);
    });
}
