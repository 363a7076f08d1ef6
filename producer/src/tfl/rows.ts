import { isUtf8 } from 'node:buffer';
import { TflError } from './error.ts';
import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  isSpace,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  type Span,
  spanOf,
  textOf,
} from './json-bytes.ts';

/** A real row has about 900 bytes. Within this limit, OCI takes any row as a message. */
const MAX_ROW_BYTES = 100_000;
/** Enough of a body to tell what it is. */
const MAX_OPENING_LENGTH = 1000;

const USUAL_MAX_ROW_BYTES = 2000;

export interface RowReader {
  /** Takes a row's bytes. Gives false, and does nothing, if they are not valid JSON. */
  take(row: Span): boolean;
  /** For a row that is too large. */
  skip(): void;
}

/** Cuts a JSON list into its items as its bytes come. */
export async function cutRows(chunks: AsyncIterable<Buffer>, reader: RowReader): Promise<void> {
  const cutter = new RowCutter(reader);
  for await (const chunk of chunks) cutter.cut(chunk);
  cutter.end();
}

/** The parser's own message would quote the body, which may hold the key. */
function notABoard(what = 'text that is not valid JSON'): TflError {
  return new TflError(`TfL sent ${what} in place of a board`);
}

class RowCutter {
  #place: 'before' | 'inside' | 'after' = 'before';
  #opening = '';
  #hasRows = false;
  /** The part of the current row that came in earlier chunks, and where that part left off. */
  #earlier: Buffer[] = [];
  #earlierBytes = 0;
  #depth = 0;
  #isInString = false;
  #isEscaped = false;

  constructor(private readonly reader: RowReader) {}

  cut(chunk: Buffer): void {
    let at = this.#place === 'before' ? this.#findList(chunk) : 0;
    const whole = spanOf(chunk);
    let gap = 0;
    while (this.#place === 'inside' && at < chunk.length) {
      // A guess spares us a look at every byte. If it is wrong, the text up to it is not valid JSON.
      if (gap >= 0 && gap <= at) gap = usualGap(chunk, at);
      const isLikely = this.#earlierBytes === 0 && gap >= 0 && gap - at < USUAL_MAX_ROW_BYTES;
      if (isLikely && this.reader.take(trimmed(whole, at, gap + 1))) {
        this.#hasRows = true;
        at = gap + 2;
        continue;
      }
      const end = this.#findRowEnd(chunk, at);
      if (end < chunk.length) this.#finishRow(whole, at, end);
      else this.#keep(chunk.subarray(at));
      at = end + 1;
    }
    if (this.#place === 'after' && /[^ \t\r\n]/.test(chunk.toString('latin1', at))) throw notABoard();
  }

  end(): void {
    if (this.#place !== 'after')
      throw notABoard(this.#place === 'before' ? describe(this.#opening) : undefined);
  }

  #findList(chunk: Buffer): number {
    const bracket = chunk.indexOf(OPEN_BRACKET);
    this.#opening += chunk.toString('latin1', 0, bracket < 0 ? chunk.length : bracket);
    // A byte order mark and white space may come first.
    if (bracket >= 0 && /^(\xef\xbb\xbf)?[ \t\r\n]*$/.test(this.#opening)) this.#place = 'inside';
    else if (bracket >= 0 || this.#opening.length > MAX_OPENING_LENGTH)
      throw notABoard(describe(this.#opening));
    return bracket + 1;
  }

  /** A row ends at a comma or bracket of the list itself: one in no string, object or inner list. */
  #findRowEnd(chunk: Buffer, start: number): number {
    const { length } = chunk;
    let at = this.#isEscaped ? start + 1 : start;
    let depth = this.#depth;
    let isInString = this.#isInString;
    while (at < length) {
      if (isInString) {
        while (at < length && chunk[at] !== QUOTE) at += chunk[at] === BACKSLASH ? 2 : 1;
        if (at >= length) break;
        isInString = false;
      } else {
        const byte = chunk[at];
        if (byte === QUOTE) isInString = true;
        else if (depth === 0 && (byte === COMMA || byte === CLOSE_BRACKET)) break;
        else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) depth++;
        else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) depth--;
      }
      at++;
    }
    this.#depth = depth;
    this.#isInString = isInString;
    this.#isEscaped = at > length;
    return at;
  }

  #keep(part: Buffer): void {
    this.#earlierBytes += part.length;
    if (this.#earlierBytes <= MAX_ROW_BYTES) this.#earlier.push(part);
  }

  #finishRow(chunk: Span, start: number, end: number): void {
    const row = this.#wholeRow(chunk, start, end);
    if (chunk.buffer[end] === CLOSE_BRACKET) this.#place = 'after';
    const isEmptyList = this.#place === 'after' && !this.#hasRows && row && row.start === row.end;
    this.#hasRows = true;
    if (!row) this.reader.skip();
    else if (!isEmptyList && !this.reader.take(row)) throw notABoard();
  }

  #wholeRow(chunk: Span, start: number, end: number): Span | undefined {
    const isTooLarge = this.#earlierBytes + end - start > MAX_ROW_BYTES;
    if (this.#earlierBytes === 0) return isTooLarge ? undefined : trimmed(chunk, start, end);
    const row = Buffer.concat([...this.#earlier, chunk.buffer.subarray(start, end)]);
    this.#earlier = [];
    this.#earlierBytes = 0;
    return isTooLarge ? undefined : trimmed(spanOf(row), 0, row.length);
  }
}

/** Finds `},{`, which stands between two rows as TfL lays them out. A search for one byte is much the quickest. */
function usualGap(chunk: Buffer, from: number): number {
  let at = chunk.indexOf(CLOSE_BRACE, from);
  while (at >= 0 && !(chunk[at + 1] === COMMA && chunk[at + 2] === OPEN_BRACE))
    at = chunk[at + 1] === CLOSE_BRACE ? at + 1 : chunk.indexOf(CLOSE_BRACE, at + 1);
  return at;
}

function trimmed({ buffer, view }: Span, start: number, end: number): Span {
  const row = { buffer, view, start, end };
  while (row.start < row.end && isSpace(buffer[row.start])) row.start++;
  while (row.start < row.end && isSpace(buffer[row.end - 1])) row.end--;
  return row;
}

/** A row's text. One that is not UTF-8 spoils its board. */
export function decode(row: Span): string {
  const text = textOf(row);
  // Decoding puts this character in place of bad bytes.
  if (text.includes('\ufffd') && !isUtf8(row.buffer.subarray(row.start, row.end)))
    throw notABoard('bytes that are not UTF-8');
  return text;
}

function describe(opening: string): string | undefined {
  if (/^(\xff\xfe|\xfe\xff)/.test(opening)) return 'bytes that are not UTF-8';
  const kinds: Record<string, string> = {
    '': 'nothing',
    '<': 'an HTML page',
    '"': 'a JSON string',
    '{': 'a JSON object',
  };
  return kinds[opening.trim().charAt(0)];
}
