export { type BoardOptions, watchBoard } from './board.ts';
export { type BoardView, renderBoard } from './render.ts';
export { showLive } from './terminal.ts';
