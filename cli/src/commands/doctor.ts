import type { Command } from 'commander';
import { stopSignal } from '../stop-signal.ts';

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check the settings, TfL and Kafka in turn, and name the first thing that is wrong')
    .addHelpText('after', '\nExample:\n  headway doctor --dotenv production.env')
    .action((_, command: Command) => doctor(command.optsWithGlobals()));
}

async function doctor({ dotenv }: { dotenv?: string }): Promise<void> {
  const signal = stopSignal();
  const { loadSettings } = await import('@headway/common');
  const { runDoctor } = await import('@headway/producer/doctor');
  await runDoctor({
    loadSettings: () => loadSettings({ dotenv, needs: ['kafka'] }),
    print: console.log,
    signal,
  });
}
