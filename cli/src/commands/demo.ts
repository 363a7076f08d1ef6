import type { Command } from 'commander';

export function addDemo(program: Command): void {
  program.command('demo').description('run the simulator, emulator, producer and consumer together');
}
