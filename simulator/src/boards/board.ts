import { promisify } from 'node:util';
import { constants, gzip } from 'node:zlib';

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

/** Numbered boards, the first being 0. `count` is TfL's limit per stop, where -1 means none. */
export type BoardSource = (number: number, count: number) => Board;
