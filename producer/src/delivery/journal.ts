import { constants, createReadStream } from 'node:fs';
import { open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { crc32 } from 'node:zlib';

// A journal is a text file. Each line is a CRC-32 in hex, a space and a JSON entry.

const CHECKSUM_LENGTH = 8;
const NEWLINE = 0x0a;

/** Yields each line's JSON, or `undefined` for a line that is damaged. */
export async function* readJournal(path: string): AsyncGenerator<string | undefined> {
  let unfinished = '';
  for await (const text of createReadStream(path, { encoding: 'utf8' })) {
    const lines = text.split('\n');
    lines[0] = unfinished + lines[0];
    // What follows the last newline of the file was torn by a crash. Nothing was sent on the strength of it.
    unfinished = lines.pop();
    for (const line of lines) {
      const json = line.slice(CHECKSUM_LENGTH + 1);
      yield json && line.startsWith(`${checksum(json)} `) ? json : undefined;
    }
  }
}

/** Returns the bytes added, once they are on the disk. */
export async function appendToJournal(path: string, entries: Buffer[]): Promise<number> {
  const lines = toLines(entries);
  // Without O_CREAT: if the file has gone, a new one that held only these lines would be no state at all.
  await writeFile(path, lines, { flag: constants.O_WRONLY | constants.O_APPEND, flush: true });
  return lines.length;
}

/** Replaces the journal all at once, and returns its new size. */
export async function rewriteJournal(path: string, pages: Iterable<Buffer[]>): Promise<number> {
  const draftPath = `${path}.new`;
  let sizeBytes = 0;
  try {
    const draft = await open(draftPath, 'w');
    try {
      for (const entries of pages) {
        const lines = toLines(entries);
        await draft.writeFile(lines);
        sizeBytes += lines.length;
      }
      await draft.sync();
    } finally {
      await draft.close();
    }
    await rename(draftPath, path);
  } finally {
    // On a full disk, half a draft would hold the last of the room.
    await rm(draftPath, { force: true });
  }
  await syncFolder(dirname(path));
  return sizeBytes;
}

async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}

function toLines(entries: Buffer[]): Buffer {
  const lines = Buffer.allocUnsafe(entries.reduce((sum, json) => sum + CHECKSUM_LENGTH + json.length + 2, 0));
  let at = 0;
  for (const entry of entries) {
    // In JSON a line break can only be white space.
    const json = entry.includes(NEWLINE) ? Buffer.from(String(entry).replaceAll('\n', ' ')) : entry;
    at += lines.write(`${checksum(json)} `, at, 'latin1');
    lines.set(json, at);
    at = lines.writeUInt8(NEWLINE, at + json.length);
  }
  return lines;
}

function checksum(json: string | Buffer): string {
  const crc = crc32(json);
  // In halves, because V8 is slow to write a number of over 31 bits in hex.
  return (crc >>> 16).toString(16).padStart(4, '0') + (crc & 0xffff).toString(16).padStart(4, '0');
}
