export { watchBoard } from './board.ts';
export { renderBoard } from './render.ts';
export { showLive } from './terminal.ts';
