const FIRST_CHUNK_BYTES = 512;
const MAX_CHUNK_BYTES = 64 * 1024;
/** Below this, a copy costs less than one more piece for the socket to write. */
const MIN_SHARED_BYTES = 2048;

/** Builds a frame as a list of pieces, so that record batches reach the socket without a copy. */
export class Writer {
  readonly #pieces: Buffer[] = [];
  #chunk = Buffer.allocUnsafe(FIRST_CHUNK_BYTES);
  #start = 0;
  #end = 0;

  int8(value: number): void {
    this.#end = this.#room(1).writeInt8(value, this.#end);
  }

  int16(value: number): void {
    this.#end = this.#room(2).writeInt16BE(value, this.#end);
  }

  int32(value: number): void {
    this.#end = this.#room(4).writeInt32BE(value, this.#end);
  }

  unsignedVarint(value: number): void {
    let rest = value;
    for (; rest >= 0x80; rest >>>= 7) this.int8((rest & 0x7f) - 0x80);
    this.int8(rest);
  }

  bytes(value: Buffer): void {
    if (value.length < MIN_SHARED_BYTES) {
      const chunk = this.#room(value.length);
      this.#end += value.copy(chunk, this.#end);
    } else {
      this.#cut();
      this.#pieces.push(value);
    }
  }

  finish(): Buffer[] {
    this.#cut();
    return this.#pieces;
  }

  #cut(): void {
    if (this.#end > this.#start) this.#pieces.push(this.#chunk.subarray(this.#start, this.#end));
    this.#start = this.#end;
  }

  #room(sizeBytes: number): Buffer {
    if (this.#end + sizeBytes > this.#chunk.length) {
      this.#cut();
      this.#chunk = Buffer.allocUnsafe(
        Math.max(sizeBytes, Math.min(this.#chunk.length * 4, MAX_CHUNK_BYTES)),
      );
      this.#start = 0;
      this.#end = 0;
    }
    return this.#chunk;
  }
}

export function sizeOf(pieces: readonly Buffer[]): number {
  return pieces.reduce((sizeBytes, piece) => sizeBytes + piece.length, 0);
}
