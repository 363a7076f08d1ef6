import { isUtf8 } from 'node:buffer';

const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;
const SPACE = 0x20;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');
/** Room for the largest message, with each of its bytes escaped as JSON. */
const MAX_LINE_MIB = 8;
const OTHER_BYTES = 'To write such bytes on purpose, use --format json.';

export interface Line {
  /** From 1, with blank lines counted, as an editor shows it. */
  number: number;
  bytes: Buffer;
}

export class BadLineError extends Error {
  override readonly name = 'BadLineError';

  constructor(number: number, problem: string) {
    super(`Line ${number} ${problem}`);
  }
}

/**
 * The lines that are not blank, a chunk's worth at a time, since a promise for each would cost more than
 * sending it. Read each group to its end before taking the next.
 */
export async function* readLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Iterable<Line>> {
  let number = 0;
  let unfinished: Buffer[] = [];
  let unfinishedBytes = 0;

  function* linesIn(block: Buffer): Generator<Line> {
    // One look at the whole block usually spares a look at each line.
    const isPlain = problemIn(block) === undefined;
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      end = block.indexOf(LINE_FEED, start);
      const bytes = withoutMarks(block, start, end);
      number++;
      const problem = isPlain ? undefined : problemIn(bytes);
      if (problem) throw new BadLineError(number, problem);
      if (!isBlank(bytes)) yield { number, bytes };
    }
  }

  for await (const chunk of chunks) {
    const firstEnd = chunk.indexOf(LINE_FEED) + 1;
    const lastEnd = chunk.lastIndexOf(LINE_FEED) + 1;
    if (firstEnd > 0) {
      yield linesIn(Buffer.concat([...unfinished, chunk.subarray(0, firstEnd)]));
      yield linesIn(chunk.subarray(firstEnd, lastEnd));
      unfinished = [];
      unfinishedBytes = 0;
    }
    unfinished.push(chunk.subarray(lastEnd));
    unfinishedBytes += chunk.length - lastEnd;
    if (unfinishedBytes > MAX_LINE_MIB * 2 ** 20) {
      throw new BadLineError(number + 1, `is longer than ${MAX_LINE_MIB} MiB. Give one message a line.`);
    }
  }
  yield linesIn(Buffer.concat([...unfinished, Buffer.of(LINE_FEED)]));
}

/** Leaves out what Windows adds. Files that were joined have a byte order mark on later lines too. */
function withoutMarks(block: Buffer, start: number, end: number): Buffer {
  const line = block.subarray(start, block[end - 1] === CARRIAGE_RETURN ? end - 1 : end);
  const hasMark = line[0] === BYTE_ORDER_MARK[0] && line.indexOf(BYTE_ORDER_MARK) === 0;
  return hasMark ? line.subarray(BYTE_ORDER_MARK.length) : line;
}

function problemIn(bytes: Buffer): string | undefined {
  // Zero bytes are valid UTF-8, but in a text file they mean UTF-16.
  if (!isUtf8(bytes) || bytes.includes(0)) return `is not UTF-8 text. Save the file as UTF-8. ${OTHER_BYTES}`;
  if (!bytes.includes(CARRIAGE_RETURN)) return undefined;
  return `has a carriage return inside it. End each line with LF or CRLF. ${OTHER_BYTES}`;
}

function isBlank(line: Buffer): boolean {
  return (line[0] ?? SPACE) <= SPACE && line.toString().trim() === '';
}
