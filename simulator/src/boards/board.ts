import { promisify } from 'node:util';
import { constants, gzip } from 'node:zlib';
import type { Address } from '../address.ts';

/** One row of a board, under TfL's field names. */
export type Row = Record<string, unknown>;

/** A response body, packed at most once however often it is served. */
export class Board {
  #gzipped: Promise<Buffer> | undefined;

  constructor(
    readonly name: string,
    readonly json: Buffer,
  ) {}

  static of(name: string, rows: unknown): Board {
    return new Board(name, Buffer.from(JSON.stringify(rows)));
  }

  rows(): Row[] {
    return JSON.parse(this.json.toString());
  }

  gzipped(): Promise<Buffer> {
    this.#gzipped ??= promisify(gzip)(this.json, { level: constants.Z_BEST_SPEED, chunkSize: 1 << 20 });
    return this.#gzipped;
  }
}

/** Which board is due at some moment, and what its answer says about caching, in simulated time. */
export interface Turn {
  number: number;
  maxAgeMs: number;
  sharedMaxAgeMs: number;
  ageMs: number;
}

/** The boards of one URL, the first being number 0. */
export interface Series {
  turnAt(elapsedMs: number): Turn;
  /** `count` is TfL's limit per stop, where -1 means none. */
  board(number: number, count: number): Board;
}

/** Throws an ApiError if it does not know one of the address's ids. */
export type BoardSource = (address: Address) => Series;

/** What an address gets of boards that were not made for it. A mode gets all, even what is not valid. */
export function selected(boards: Board[], { kind, ids }: Address): Board {
  const [first, second] = boards;
  if (first && !second && kind === 'mode') return first;
  const field = kind === 'line' ? 'lineId' : 'naptanId';
  const isWanted = (row: Row | null) => kind === 'mode' || ids.includes(String(row?.[field]).toLowerCase());
  const rows = boards.flatMap((board) => board.rows());
  return Board.of(boards.map(({ name }) => name).join(' and '), rows.filter(isWanted));
}
