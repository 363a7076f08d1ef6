import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Board, type BoardSource } from './board.ts';

/** The JSON files of a folder in name order, with numbers by value: poll_2 comes before poll_10. */
export function replayFiles(dir: string): string[] {
  let names: string[];
  try {
    names = readdirSync(dir).filter((name) => /^[^.].*\.json$/i.test(name));
  } catch (cause) {
    throw new Error(`Cannot read the replay folder: ${(cause as Error).message}`, { cause });
  }
  if (names.length === 0) throw new Error(`There is no .json file to replay in ${dir}`);
  return names.sort(new Intl.Collator('en', { numeric: true }).compare);
}

/** Saved responses, valid or not, and then the last one for ever. */
export function replayedBoards(dir: string): BoardSource {
  const names = replayFiles(dir);
  return (number) => {
    const name = names[Math.max(0, Math.min(number, names.length - 1))] ?? '';
    // Decoding drops the byte order mark that some editors add.
    return new Board(name, Buffer.from(new TextDecoder().decode(readFileSync(join(dir, name)))));
  };
}
