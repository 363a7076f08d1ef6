import type { Command } from 'commander';

export function addProduce(program: Command): void {
  program.command('produce').description('poll TfL and publish what has changed');
}
