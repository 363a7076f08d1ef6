import { BadBatchError } from '../errors.ts';

const MAX_VARINT_BYTES = 10;

/** Steps through the fields of a batch's uncompressed records, and never past their end. */
export class RecordCursor {
  readonly #bytes: Buffer;
  position = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  get isAtEnd(): boolean {
    return this.position === this.#bytes.length;
  }

  /** A zigzag varint. Arithmetic in place of shifts, as a timestamp's delta can pass 32 bits. */
  varint(): number {
    const first = this.#byte();
    let magnitude = (first & 0x7f) >> 1;
    for (let byte = first, count = 1, scale = 64; byte >= 0x80; count++, scale *= 128) {
      if (count === MAX_VARINT_BYTES) throw new BadBatchError('invalid', 'A record has an endless number');
      byte = this.#byte();
      magnitude += (byte & 0x7f) * scale;
    }
    return first & 1 ? -magnitude - 1 : magnitude;
  }

  /** Steps over a key or a value, and returns its length: -1 for null. */
  skipField(): number {
    const length = this.varint();
    if (length < -1 || length > this.#bytes.length - this.position) {
      throw new BadBatchError('invalid', `A record has a field of ${length} bytes, which does not fit`);
    }
    if (length > 0) this.position += length;
    return length;
  }

  field(): Buffer | null {
    const length = this.skipField();
    return length === -1 ? null : this.#bytes.subarray(this.position - length, this.position);
  }

  /** A record's attributes are one byte, with no meaning yet. */
  skipAttributes(): void {
    this.#byte();
  }

  #byte(): number {
    const byte = this.#bytes[this.position++];
    if (byte === undefined) throw new BadBatchError('invalid', 'A record is cut short');
    return byte;
  }
}
