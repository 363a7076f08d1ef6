import type { Command } from 'commander';
import { stopSignal } from '../stop-signal.ts';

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
      const { createLogger, loadSettings } = await import('@headway/common');
      const { renderBoard, showLive, watchBoard } = await import('@headway/consumer/board');
      const settings = loadSettings({ dotenv: command.optsWithGlobals().dotenv, needs: ['kafka'] });
      const logger = createLogger(settings.LOG_LEVEL);
      const views = watchBoard({
        settings,
        logger,
        signal: stopSignal(),
        query: words.join(' ') || undefined,
        isLive: process.stdout.isTTY,
      });

      if (process.stdout.isTTY) return showLive(views, process.stdout);
      for await (const view of views) {
        console.log(renderBoard(view).join('\n'));
        if (view.miss) process.exitCode = 1;
        break;
      }
    });
}
