import { fstatSync, writeFileSync, writeSync } from 'node:fs';

const LINE_FEED = 10;
/** A pipe takes a write of up to this size whole or not at all. */
const PIPE_BUF_BYTES = 4096;

/** Writes to stdout, and settles once the operating system has taken it all. */
export async function print(output: string | Buffer): Promise<void> {
  // When a filling disk takes only part of a write, `stdout.write` reports success. This throws.
  if (isPrintingToFile()) writeFileSync(process.stdout.fd, output);
  else await printToStream(output);
}

/** Prints lines, and yields how many more the operating system has taken, so the count holds if it is cut short. */
export async function* printCounting(lines: Buffer): AsyncGenerator<number> {
  const isFile = isPrintingToFile();
  for (let rest = lines; rest.length > 0; ) {
    const sizeBytes = isFile ? writeSync(process.stdout.fd, rest) : sizeForPipe(rest);
    const piece = rest.subarray(0, sizeBytes);
    if (!isFile) await printToStream(piece);
    rest = rest.subarray(sizeBytes);
    yield countLines(piece);
  }
}

function isPrintingToFile(): boolean {
  return fstatSync(process.stdout.fd).isFile();
}

function printToStream(output: string | Buffer): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(output, (error) => (error ? reject(error) : resolve()));
  });
}

/** The whole lines that fit, or else one long line. */
function sizeForPipe(lines: Buffer): number {
  return lines.lastIndexOf(LINE_FEED, PIPE_BUF_BYTES - 1) + 1 || lines.indexOf(LINE_FEED) + 1;
}

function countLines(text: Buffer): number {
  let count = 0;
  for (let at = text.indexOf(LINE_FEED); at >= 0; at = text.indexOf(LINE_FEED, at + 1)) count++;
  return count;
}
