/** Bytes that are not a request. Kafka has no reply for them: the connection is closed. */
export class MalformedRequestError extends Error {}

/** A one-byte entry decodes to an object many times its size, so a frame's size alone does not bound memory. */
export const MAX_ENTRIES_PER_REQUEST = 100_000;

/** A position in one frame. Every read is checked against the frame's end. */
export class Reader {
  readonly bytes: Buffer;
  #position = 0;
  #entries = 0;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  /** Steps over `sizeBytes` and returns where they began. */
  advance(sizeBytes: number): number {
    const start = this.#position;
    if (sizeBytes < 0 || start + sizeBytes > this.bytes.length) {
      throw new MalformedRequestError(
        `a field of ${sizeBytes} bytes at byte ${start} does not fit the frame of ${this.bytes.length} bytes`,
      );
    }
    this.#position += sizeBytes;
    return start;
  }

  /** The next bytes, not copied. */
  view(sizeBytes: number): Buffer {
    return this.bytes.subarray(this.advance(sizeBytes), this.#position);
  }

  int16(): number {
    return this.bytes.readInt16BE(this.advance(2));
  }

  int32(): number {
    return this.bytes.readInt32BE(this.advance(4));
  }

  unsignedVarint(): number {
    let value = 0;
    for (let weight = 1; weight <= 2 ** 28; weight *= 128) {
      const byte = this.bytes.readUInt8(this.advance(1));
      value += (byte & 0x7f) * weight;
      if (byte < 0x80) return value;
    }
    throw new MalformedRequestError('a varint is longer than 5 bytes');
  }

  countEntries(count: number): void {
    this.#entries += count;
    if (this.#entries > MAX_ENTRIES_PER_REQUEST) {
      throw new MalformedRequestError(`its lists hold more than ${MAX_ENTRIES_PER_REQUEST} entries`);
    }
  }

  /** No tagged field of a served version changes what a single broker does. */
  skipTaggedFields(): void {
    for (let left = this.unsignedVarint(); left > 0; left--) {
      this.countEntries(1);
      this.unsignedVarint();
      this.advance(this.unsignedVarint());
    }
  }
}
