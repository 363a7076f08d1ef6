import { isUtf8 } from 'node:buffer';
import { instantMs } from '@headway/common';
import { type Summary, summarise } from '../changes/row.ts';
import type { DatedRow } from './board.ts';
import { isPrediction, MAX_ROW_CHARACTERS } from './record.ts';

// Only speed depends on this file. Most rows are the last board's with new clock fields, and their text
// shows that for far less than it costs to parse and fingerprint them again.

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const FIELD = String.raw`${STRING}:(?:${STRING}|[\w.+-]+)`;
// The clock fields are not parsed, so their patterns admit nothing but valid JSON.
const TEXT = String.raw`[^"\\\0-\x1f]*`;
const CLOCK = String.raw`"timestamp":"(${TEXT})"(?:,"timeToStation":(?:0|-?[1-9]\d*))?`;
const TIMING = String.raw`,"timing":\{"${TEXT}":"${TEXT}"(?:,"${TEXT}":"${TEXT}")*\}`;
/** A row as TfL lays it out: fields, the clock, more fields, `timing`. */
const ROW = new RegExp(
  String.raw`^\{(?:"\$type":"${TEXT}",)?((?:${FIELD},)*?)${CLOCK}((?:,${FIELD})*)(?:${TIMING})?\}$`,
);
/** If this falls inside a string, the pieces do not match `ROW`. */
const BETWEEN_ROWS = Buffer.from('},{');

/** Reads boards in TfL's usual layout, and parses only the rows that the last board did not have. */
export class Shortcut {
  /** By a row's text without its clock fields. */
  readonly #known = new Map<string, { summary: Summary; boardNumber: number }>();
  #boardNumber = 0;
  #clock: { timestamp?: string; epochMs?: number } = {};

  /** Gives `undefined` at anything unusual, which is left to the ordinary parser. */
  read(body: Buffer): DatedRow[] | undefined {
    this.#boardNumber++;
    try {
      return this.#readRows(body);
    } catch {
      return undefined;
    } finally {
      this.#known.forEach(({ boardNumber }, steadyText, known) => {
        if (boardNumber !== this.#boardNumber) known.delete(steadyText);
      });
    }
  }

  #readRows(body: Buffer): DatedRow[] | undefined {
    const listEnd = body.lastIndexOf(']');
    const frame = body.toString('latin1', 0, 1) + body.toString('latin1', listEnd);
    if (!/^\[\][\r\n]*$/.test(frame) || !isUtf8(body)) return undefined;

    const rows: DatedRow[] = [];
    for (let start = 1; start < listEnd; ) {
      const end = body.indexOf(BETWEEN_ROWS, start) + 1 || listEnd;
      const row = end - start <= MAX_ROW_CHARACTERS && this.#readRow(body, start, end);
      if (!row) return undefined;
      rows.push(row);
      start = end + 1;
    }
    return rows;
  }

  #readRow(body: Buffer, start: number, end: number): DatedRow | undefined {
    const match = ROW.exec(body.toString('utf8', start, end));
    if (!match) return undefined;
    const [json, before, timestamp, after] = match;

    const steadyText = [before, after].join('');
    let known = this.#known.get(steadyText);
    if (!known) {
      const record = JSON.parse(json);
      if (!isPrediction(record)) return undefined;
      known = { summary: summarise(record), boardNumber: 0 };
      this.#known.set(steadyText, known);
    }
    known.boardNumber = this.#boardNumber;

    if (timestamp !== this.#clock.timestamp) this.#clock = { timestamp, epochMs: instantMs(timestamp) };
    return new RowInBody(known.summary, this.#clock.epochMs, body, start, end);
  }
}

/** Most rows are never published, so their text is not kept. */
class RowInBody implements DatedRow {
  constructor(
    readonly summary: Summary,
    readonly timestampMs: number | undefined,
    private readonly body: Buffer,
    private readonly start: number,
    private readonly end: number,
  ) {}

  get json(): string {
    return this.body.toString('utf8', this.start, this.end);
  }
}
