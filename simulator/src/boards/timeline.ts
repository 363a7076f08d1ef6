import { BOARD_INTERVAL_MS } from '../clock.ts';
import { Board } from './board.ts';
import type { SavedBoard } from './saved.ts';

/** A longer gap is a break between two recordings, which nobody wants to sit through. */
const LONGEST_GAP_MS = 600_000;
/** The years 0001 and 9999 are placeholders, which stay as they are. */
const TIME_AT_START_OF_STRING = /(?<=")(?!0001|9999)\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/g;

export interface Slot {
  file: SavedBoard;
  recordedMs: number;
  /** When it is due, from the start of the recording. */
  dueMs: number;
}

/** Gives each file its place in time. One that shows no time goes between its neighbours. */
export function timeline(files: SavedBoard[]): Slot[] {
  const times = files.map((file) => file.timeMs());
  let last: Slot | undefined;
  return files.map((file, index) => {
    const recordedMs = times[index] ?? guessMs(last?.recordedMs, times.slice(index).find(Boolean));
    const gapMs = last ? recordedMs - last.recordedMs : 0;
    const stepMs = Math.abs(gapMs) > LONGEST_GAP_MS ? BOARD_INTERVAL_MS : gapMs;
    last = { file, recordedMs, dueMs: (last?.dueMs ?? 0) + stepMs };
    return last;
  });
}

function guessMs(beforeMs: number | undefined, afterMs: number | undefined): number {
  if (beforeMs === undefined) return afterMs ?? 0;
  return Math.min(beforeMs + BOARD_INTERVAL_MS, (beforeMs + (afterMs ?? Infinity)) / 2);
}

/** Moves every time by whole seconds, so that each keeps its fraction and its zone, and nothing else changes. */
export function shifted(board: Board, byMs: number): Board {
  const wholeMs = Math.floor(byMs / 1000) * 1000;
  if (wholeMs === 0) return board;
  const moved = new Map<string, string>();
  const json = board.json.toString().replace(TIME_AT_START_OF_STRING, (text) => {
    if (!moved.has(text)) moved.set(text, new Date(Date.parse(`${text}Z`) + wholeMs).toJSON()?.slice(0, 19));
    return moved.get(text) ?? text;
  });
  return new Board(board.name, Buffer.from(json));
}
