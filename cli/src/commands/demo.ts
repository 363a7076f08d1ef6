import { type Command, Option } from 'commander';
import type { DemoFlags } from '../demo/source.ts';
import { wholeNumber } from '../flags.ts';
import { stopSignal } from '../stop-signal.ts';

export function addDemo(program: Command): void {
  program
    .command('demo')
    .description('run the simulator, emulator, producer and consumer together')
    .option('--polls <n>', 'stop after this many polls, and restart the consumer half-way', wholeNumber(1))
    .option('--replay <dir>', "poll a folder's saved JSON responses, in name order")
    .addOption(new Option('--live', "poll TfL's real API; it needs no key").conflicts('replay'))
    .addOption(
      new Option(
        '--archive <dir>',
        'archive three simulated hours at full speed, for `headway report`',
      ).conflicts(['polls', 'replay', 'live']),
    )
    .addHelpText('after', '\nExample:\n  headway demo --polls 5')
    .action((_, command: Command) => demo(command.optsWithGlobals()));
}

async function demo(flags: DemoFlags & { archive?: string }): Promise<void> {
  const signal = stopSignal();
  if (flags.archive !== undefined) {
    const { makeSampleArchive } = await import('../sample-archive.ts');
    return makeSampleArchive(flags.archive, signal);
  }
  const { runDemo } = await import('../demo/run.ts');
  const holds = await runDemo(flags, signal);
  process.exitCode = holds ? 0 : 1;
}
