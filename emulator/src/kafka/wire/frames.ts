import { MalformedRequestError } from './reader.ts';
import { NO_BYTES } from './types.ts';
import { sizeOf, Writer } from './writer.ts';

const SIZE_BYTES = 4;

/** Cuts a byte stream into frames, each of which follows its int32 size. */
export class FrameSplitter {
  #chunks: Buffer[] = [];
  #bufferedBytes = 0;
  #frameBytes: number | undefined;

  get bufferedBytes(): number {
    return this.#bufferedBytes;
  }

  push(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#bufferedBytes += chunk.length;
  }

  /** The next frame, once all of it has come. A size over the limit is refused without waiting for the rest. */
  next(maxFrameBytes: number): Buffer | undefined {
    this.#frameBytes ??= this.#take(SIZE_BYTES)?.readUInt32BE();
    if (this.#frameBytes === undefined) return undefined;
    if (this.#frameBytes > maxFrameBytes) {
      throw new MalformedRequestError(
        `its size is ${this.#frameBytes} bytes, and the limit is ${maxFrameBytes}`,
      );
    }
    const frame = this.#take(this.#frameBytes);
    if (frame) this.#frameBytes = undefined;
    return frame;
  }

  /** Copies only what spans chunks, and that once. */
  #take(sizeBytes: number): Buffer | undefined {
    if (this.#bufferedBytes < sizeBytes) return undefined;
    let count = 0;
    let spannedBytes = 0;
    for (const chunk of this.#chunks) {
      if (spannedBytes >= sizeBytes) break;
      spannedBytes += chunk.length;
      count++;
    }
    const spanned = this.#chunks.splice(0, count);
    const last = spanned.at(-1) ?? NO_BYTES;
    if (spannedBytes > sizeBytes) this.#chunks.unshift(last.subarray(sizeBytes - spannedBytes));
    this.#bufferedBytes -= sizeBytes;
    return count > 1 ? Buffer.concat(spanned, sizeBytes) : last.subarray(0, sizeBytes);
  }
}

/** Whatever `fill` writes, after its size. */
export function frame(fill: (writer: Writer) => void): Buffer[] {
  const writer = new Writer();
  writer.int32(0);
  fill(writer);
  const pieces = writer.finish();
  pieces[0]?.writeInt32BE(sizeOf(pieces) - SIZE_BYTES);
  return pieces;
}
