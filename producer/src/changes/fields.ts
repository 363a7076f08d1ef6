import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  type Span,
} from '../tfl/json-bytes.ts';

/** Where one of a row's own fields lies, counted from the row's start. */
export interface Field {
  name: string;
  /** Just after the comma or brace before it. */
  start: number;
  /** Just after its colon. */
  valueStart: number;
  /** At the comma or brace after it. */
  end: number;
}

/** Finds the fields with these names, in the order in which they come. The row must be a valid JSON object. */
export function findFields({ buffer, start, end }: Span, names: string[]): Field[] {
  const fields: Field[] = [];
  let field = { name: '', start: 1, valueStart: 0, end: 0 };
  let depth = 0;
  for (let at = start + 1; at < end; at++) {
    const byte = buffer[at];
    if (byte === QUOTE) {
      const opening = at++;
      let hasEscape = false;
      for (; at < end && buffer[at] !== QUOTE; at++) {
        if (buffer[at] !== BACKSLASH) continue;
        hasEscape = true;
        at++;
      }
      const isName = field.valueStart < field.start;
      if (isName) field.name = (hasEscape ? escapedName : plainName)(buffer, opening + 1, at, names);
    } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      depth++;
    } else if (depth > 0) {
      if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) depth--;
    } else if (byte === COLON) {
      field.valueStart = at + 1 - start;
    } else if (byte === COMMA || byte === CLOSE_BRACE) {
      field.end = at - start;
      if (field.name) {
        fields.push(field);
        field = { name: '', start: 0, valueStart: 0, end: 0 };
      }
      field.start = at + 1 - start;
    }
  }
  return fields;
}

/** The one among the names that these bytes spell, or ''. */
function plainName(buffer: Buffer, start: number, end: number, names: string[]): string {
  for (const name of names) {
    if (name.length !== end - start) continue;
    let same = 0;
    while (same < name.length && buffer[start + same] === name.charCodeAt(same)) same++;
    if (same === name.length) return name;
  }
  return '';
}

function escapedName(buffer: Buffer, start: number, end: number, names: string[]): string {
  const name = JSON.parse(`"${buffer.toString('utf8', start, end)}"`);
  return names.includes(name) ? name : '';
}
