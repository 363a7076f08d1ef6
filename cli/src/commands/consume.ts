import type { Command } from 'commander';

export function addConsume(program: Command): void {
  program.command('consume').description('print each message of the stream as one line');
}
