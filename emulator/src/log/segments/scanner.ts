import { isIntact } from '../batches/header.ts';
import type { Disk } from '../disk/disk.ts';
import { decodeEntry, ENTRY_HEAD_BYTES, ENVELOPE_BYTES, type Entry, MARKER } from './envelope.ts';

const READ_AHEAD_BYTES = 64 * 1024;

/** One pass over part of a segment file, with few reads of the disk. */
export class Scanner {
  readonly #disk: Disk;
  readonly #path: string;
  readonly #endPosition: number;
  #window: Buffer = Buffer.alloc(0);
  #windowPosition = 0;

  constructor(disk: Disk, path: string, endPosition: number) {
    this.#disk = disk;
    this.#path = path;
    this.#endPosition = endPosition;
  }

  /** The entries whose heads are sound. */
  async *entries(fromPosition: number): AsyncGenerator<Entry> {
    let followsDamage = false;
    for (let position = fromPosition; position + ENTRY_HEAD_BYTES <= this.#endPosition; ) {
      const head = this.#held(position, ENTRY_HEAD_BYTES) ?? (await this.load(position, ENTRY_HEAD_BYTES));
      const entry = decodeEntry(head, position);
      if (entry) yield followsDamage ? { ...entry, followsDamage } : entry;
      followsDamage = !entry;
      position = entry?.endPosition ?? (await this.#nextMarker(position + 1));
    }
  }

  /** Returns nothing if the batch is cut short or fails its CRC. */
  async batchOf(entry: Entry): Promise<Buffer | undefined> {
    const position = entry.position + ENVELOPE_BYTES;
    const length = entry.endPosition - position;
    const batch = this.#held(position, length) ?? (await this.load(position, length));
    return batch.length === length && isIntact(batch) ? batch : undefined;
  }

  /** Reads these bytes and some beyond, for the calls that follow. */
  async load(position: number, length: number, aheadBytes = READ_AHEAD_BYTES): Promise<Buffer> {
    const wantedBytes = Math.min(length + aheadBytes, this.#endPosition - position);
    this.#window = await this.#disk.read(this.#path, position, wantedBytes);
    this.#windowPosition = position;
    return this.#window.subarray(0, length);
  }

  #held(position: number, length: number): Buffer | undefined {
    const start = position - this.#windowPosition;
    const isHeld = start >= 0 && start + length <= this.#window.length;
    return isHeld ? this.#window.subarray(start, start + length) : undefined;
  }

  async #nextMarker(fromPosition: number): Promise<number> {
    let position = fromPosition;
    while (
      this.#held(position, MARKER.length) ||
      (await this.load(position, MARKER.length)).length === MARKER.length
    ) {
      const found = this.#window.indexOf(MARKER, position - this.#windowPosition);
      if (found >= 0) return this.#windowPosition + found;
      // A marker may straddle the window's end.
      position = this.#windowPosition + this.#window.length - MARKER.length + 1;
    }
    return this.#endPosition;
  }
}
