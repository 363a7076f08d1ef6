import { isRemoval, type Message } from './message.ts';

/** The board that the stream describes: each prediction's latest message, by `predictionKey`. */
export type FoldedBoard = Map<string, Message>;

export function foldMessage(board: FoldedBoard, message: Message): void {
  if (isRemoval(message)) board.delete(message.predictionKey);
  else board.set(message.predictionKey, message);
}

export function fold(messages: Iterable<Message>): FoldedBoard {
  const board: FoldedBoard = new Map();
  for (const message of messages) foldMessage(board, message);
  return board;
}
