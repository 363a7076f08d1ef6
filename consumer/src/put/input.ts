import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { addAbortSignal, Readable } from 'node:stream';

const CHUNK_BYTES = 1024 * 1024;

export interface Input {
  canBeReadTwice?: boolean;
  open(signal: AbortSignal): AsyncIterable<Buffer>;
}

/** A file, or standard input if there is no path or it is `-`. */
export async function findInput(path = '-'): Promise<Input> {
  if (path === '-') return { open: (signal) => addAbortSignal(signal, process.stdin) };
  const file = await stat(path);
  if (file.isDirectory()) throw new Error(`${path} is a folder. Give a file with one message a line.`);
  if (!file.isFile()) return { open: (signal) => createReadStream(path, { signal }) };
  return {
    canBeReadTwice: true,
    // What is added to the file after it was checked is left out.
    open: (signal) =>
      file.size === 0
        ? Readable.from([])
        : createReadStream(path, { end: file.size - 1, highWaterMark: CHUNK_BYTES, signal }),
  };
}
