import type { Command } from 'commander';
import { kafkaContext } from '../kafka-command.ts';
import { print } from '../print.ts';

const EXAMPLES = `
On a terminal it stays live until Ctrl-C. Piped, it prints once. It joins no consumer group.

Examples:
  headway board
  headway board "shoreditch high"
  headway board 490005524F > board.txt`;

export function addBoard(program: Command): void {
  program
    .command('board')
    .description('show the departures board, rebuilt from the stream')
    .argument('[stop...]', "a stop's id, or part of its name (default: the busiest stop)")
    .addHelpText('after', EXAMPLES)
    .action(async (words: string[], _flags, command: Command) => {
      const context = await kafkaContext(command);
      const { renderBoard, showLive, watchBoard } = await import('@headway/consumer/board');
      const views = watchBoard({
        ...context,
        query: words.join(' ') || undefined,
        isLive: process.stdout.isTTY,
      });

      if (process.stdout.isTTY) return showLive(views, process.stdout);
      for await (const view of views) {
        if (view.miss) process.exitCode = 1;
        await print(`${renderBoard(view).join('\n')}\n`);
        break;
      }
    });
}
