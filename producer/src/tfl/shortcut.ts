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

/** Reads boards in TfL's usual layout, and parses only the rows that the last board did not have. */
export class Shortcut {
  #known = new Map<string, { steadyText: string; summary: Summary }>();

  /** Gives `undefined` at anything unusual, which is left to the ordinary parser. */
  read(text: string): DatedRow[] | undefined {
    if (!text.startsWith('[')) return undefined;
    const pattern = new RegExp(ROW, 'y');
    const known = new Map<string, { steadyText: string; summary: Summary }>();
    const rows: DatedRow[] = [];
    try {
      for (pattern.lastIndex = 1; text[pattern.lastIndex - 1] !== ']'; ) {
        const [matched, before, timestamp, after] = pattern.exec(text) ?? [];
        if (!matched || matched.length > MAX_ROW_CHARACTERS) return undefined;
        const json = matched.slice(0, -1);
        const steadyText = [before, after].join('');
        let entry = this.#known.get(steadyText);
        if (!entry) {
          const record = JSON.parse(json);
          if (!isPrediction(record) || record.timestamp !== timestamp) return undefined;
          entry = { steadyText, summary: summarise(record) };
        }
        known.set(entry.steadyText, entry);
        rows.push({ json, timestamp, summary: entry.summary });
      }
    } catch {
      return undefined;
    }
    this.#known = known;
    return rows;
  }
}
