import { constants, createReadStream } from 'node:fs';
import { open, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { crc32 } from 'node:zlib';

// A journal is a text file. Each line is a CRC-32 in hex, a space and a JSON entry.

const CHECKSUM_LENGTH = 8;

export class DamagedJournal extends Error {}

export async function* readJournal(path: string): AsyncGenerator<string> {
  let unfinished = '';
  let lineNumber = 0;
  for await (const text of createReadStream(path, { encoding: 'utf8', highWaterMark: 2 ** 20 })) {
    const lines = (unfinished + text).split('\n');
    // What follows the last newline of the file was torn by a crash. Nothing was sent on the strength of it.
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      lineNumber++;
      const json = line.slice(CHECKSUM_LENGTH + 1);
      if (!line.startsWith(`${checksum(json)} `) || !json)
        throw new DamagedJournal(`line ${lineNumber} is damaged`);
      yield json;
    }
  }
}

/** Returns the bytes added, once they are on the disk. */
export async function appendToJournal(path: string, json: string): Promise<number> {
  const line = toLine(json);
  // Without O_CREAT: if the file has gone, a new one that held only this line would be no state at all.
  await writeFile(path, line, { flag: constants.O_WRONLY | constants.O_APPEND, flush: true });
  return line.length;
}

/** Replaces the journal all at once, and returns its new size. */
export async function rewriteJournal(path: string, entries: Iterable<string>): Promise<number> {
  let sizeBytes = 0;
  const draft = await open(`${path}.new`, 'w');
  try {
    for (const json of entries) {
      const line = toLine(json);
      await draft.writeFile(line);
      sizeBytes += line.length;
    }
    await draft.sync();
  } finally {
    await draft.close();
  }
  await rename(`${path}.new`, path);
  await syncFolder(dirname(path));
  return sizeBytes;
}

async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}

function toLine(json: string): Buffer {
  const line = Buffer.from(`${' '.repeat(CHECKSUM_LENGTH)} ${json}\n`);
  line.write(checksum(line.subarray(CHECKSUM_LENGTH + 1, -1)));
  return line;
}

function checksum(json: string | Buffer): string {
  return crc32(json).toString(16).padStart(CHECKSUM_LENGTH, '0');
}
