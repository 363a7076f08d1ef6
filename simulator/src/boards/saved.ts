import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { type Address, addressOf } from '../address.ts';
import { Board } from './board.ts';

/** As `headway record` names a board: 2027-01-01T064105.123Z_Line_24,25.json.gz */
const RECORDED_NAME =
  /^(\d{4}-\d\d-\d\dT\d\d)(\d\d)(\d\d\.\d{3}Z)_(Mode|Line|StopPoint)_(.+)\.json(?:\.gz)?$/;
/** The producer takes no larger board. */
const MAX_BOARD_BYTES = 256 * 2 ** 20;

/** A file that holds one response, valid or not. */
export class SavedBoard {
  readonly path: string;
  /** The URL that it came from, if its name tells. */
  readonly address: Address | undefined;
  readonly #namedTimeMs: number;

  constructor(
    dir: string,
    readonly name: string,
  ) {
    const [, hour, minute, second, kind, ids] = RECORDED_NAME.exec(name) ?? [];
    this.path = join(dir, name);
    this.address = kind === undefined ? undefined : addressOf(`/${kind}/${ids}/Arrivals`);
    this.#namedTimeMs = Date.parse(`${hour}:${minute}:${second}`);
  }

  read(): Board {
    try {
      const bytes = readFileSync(this.path);
      const json = /\.gz$/i.test(this.name) ? gunzipSync(bytes, { maxOutputLength: MAX_BOARD_BYTES }) : bytes;
      // Decoding drops the byte order mark that some editors add.
      return new Board(this.name, Buffer.from(new TextDecoder().decode(json)));
    } catch (cause) {
      throw new Error(`Cannot read ${this.path}: ${(cause as Error).message}`, { cause });
    }
  }

  /** The time in its name, or else the middle one of its rows' timestamps. */
  timeMs(): number | undefined {
    if (this.address && !Number.isNaN(this.#namedTimeMs)) return this.#namedTimeMs;
    const timestamps = this.read()
      .json.toString()
      .matchAll(/"timestamp"\s*:\s*"([^"]+)"/g);
    const times = Array.from(timestamps, ([, text = '']) => Date.parse(text)).filter((ms) => ms > 0);
    return times.sort((a, b) => a - b)[(times.length - 1) >> 1];
  }
}

/** A folder's boards in name order, with numbers by value: poll_2 comes before poll_10. */
export function savedBoards(dir: string): SavedBoard[] {
  let names: string[];
  try {
    names = readdirSync(dir).filter((name) => /^[^.].*\.json(\.gz)?$/i.test(name));
  } catch (cause) {
    throw new Error(`Cannot read the replay folder: ${(cause as Error).message}`, { cause });
  }
  if (names.length === 0) throw new Error(`There is no .json or .json.gz file to replay in ${dir}`);
  return names
    .sort(new Intl.Collator('en', { numeric: true }).compare)
    .map((name) => new SavedBoard(dir, name));
}

export function replayFiles(dir: string): string[] {
  return savedBoards(dir).map(({ name }) => name);
}
