import { isUtf8 } from 'node:buffer';
import { instantMs } from '@headway/common';
import { type Summary, summarise } from '../changes/row.ts';
import type { DatedRow } from './board.ts';
import { isPrediction, MAX_ROW_CHARACTERS } from './record.ts';

// Only speed depends on this file. Five rows in six are last board's, with new clock fields. Their text
// shows that, for a tenth of what it costs to parse and fingerprint them again.

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const FIELD = String.raw`${STRING}:(?:${STRING}|[\w.+-]+)`;
// The clock fields are not parsed, so their patterns admit nothing but valid JSON.
const TEXT = String.raw`[^"\\\0-\x1f]*`;
const CLOCK = String.raw`"timestamp":"(${TEXT})"(?:,"timeToStation":(?:0|-?[1-9]\d*))?`;
const TIMING = String.raw`,"timing":\{"${TEXT}":"${TEXT}"(?:,"${TEXT}":"${TEXT}")*\}`;
/** A row as TfL lays it out: fields, the clock, more fields, `timing`. Then a comma, or the list's end. */
const ROW = String.raw`(\{(?:${FIELD},)*?)${CLOCK}((?:,${FIELD})*)(?:${TIMING})?\}(?:,(?=\{)|\](?=[ \r\n]*$))`;

interface Known {
  summary: Summary;
  boardNumber: number;
}

/** Reads boards in TfL's usual layout, and parses only the rows that the last board did not have. */
export class Shortcut {
  /** By a row's text without its clock fields. */
  readonly #known = new Map<string, Known>();
  #boardNumber = 0;

  /** Gives `undefined` at anything unusual, which is left to the ordinary parser. */
  read(body: Buffer): DatedRow[] | undefined {
    this.#boardNumber++;
    try {
      return this.#scan(body);
    } catch {
      return undefined;
    } finally {
      this.#known.forEach(({ boardNumber }, steadyText, known) => {
        if (boardNumber !== this.#boardNumber) known.delete(steadyText);
      });
    }
  }

  #scan(body: Buffer): DatedRow[] | undefined {
    // One character for each byte, so that a position in the text is a position in the body.
    const text = body.toString('latin1');
    if (!text.startsWith('[') || !isUtf8(body)) return undefined;

    const pattern = new RegExp(ROW, 'y');
    const rows: DatedRow[] = [];
    let clock: { timestamp?: string; epochMs?: number } = {};
    for (let start = 1; text[start - 1] !== ']'; start = pattern.lastIndex) {
      pattern.lastIndex = start;
      const match = pattern.exec(text);
      if (!match || match[0].length > MAX_ROW_CHARACTERS) return undefined;
      const end = pattern.lastIndex - 1;
      const steadyText = [match[1], match[3]].join('');

      let known = this.#known.get(steadyText);
      if (!known) {
        const record = JSON.parse(body.toString('utf8', start, end));
        if (!isPrediction(record)) return undefined;
        known = { summary: summarise(record), boardNumber: 0 };
        this.#known.set(steadyText, known);
      }
      known.boardNumber = this.#boardNumber;
      if (match[2] !== clock.timestamp) clock = { timestamp: match[2], epochMs: instantMs(match[2]) };
      rows.push(new RowInBody(known.summary, clock.epochMs, body, start, end));
    }
    return rows;
  }
}

/** Most rows are never published, so their text is made only on demand. */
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
