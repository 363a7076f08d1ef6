import type { WriteStream } from 'node:tty';
import { styleText } from 'node:util';
import { renderBoard, type Style } from './render.ts';
import type { BoardView } from './view.ts';

const HIDE_CURSOR = '\x1b[?25l';
const SHOW_CURSOR = '\x1b[?25h';
const HOME = '\x1b[H';
const CLEAR_LINE = '\x1b[2K';
const CLEAR_BELOW = '\x1b[J';
const ENTER_OWN_SCREEN = '\x1b[?1049h';
const LEAVE_OWN_SCREEN = '\x1b[?1049l';

/** Draws each view over the last, and then gives the terminal back as it was. */
export async function showLive(views: AsyncIterable<BoardView>, terminal: WriteStream): Promise<void> {
  const style: Style | undefined = terminal.hasColors() ? styleText : undefined;
  let hasScreen = false;
  try {
    for await (const view of views) {
      // Not before the first view, so that a failure to connect stays in sight.
      if (!hasScreen) terminal.write(ENTER_OWN_SCREEN + HIDE_CURSOR);
      hasScreen = true;
      // One short of each: writing in the last column or row makes some terminals scroll.
      const screen = { columns: (terminal.columns || 80) - 1, rows: (terminal.rows || 24) - 1 };
      const lines = renderBoard(view, screen, style).map((line) => `${CLEAR_LINE}${line}\n`);
      terminal.write(HOME + lines.join('') + CLEAR_BELOW);
    }
  } finally {
    if (hasScreen) terminal.write(SHOW_CURSOR + LEAVE_OWN_SCREEN);
  }
}
