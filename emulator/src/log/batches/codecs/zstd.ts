// The frame's layout: RFC 8878, section 3.1.1. Node's own zlib has zstd only from version 22.
import { BadBatchError } from '../../errors.ts';
import { onFirstUse } from '../../on-first-use.ts';

const fzstd = onFirstUse<typeof import('fzstd')>('fzstd');

const FRAME_MARKER = 0xfd2fb528;
const FLAG = { checksum: 0x04, singleSegment: 0x20 };
const RUN_LENGTH_BLOCK = 1;
const MAX_BLOCK_BYTES = 128 * 1024;
/** The most that zstd's own decoder accepts by default. */
const MAX_WINDOW_BYTES = 128 * 1024 * 1024;
/** The library moves a frame's whole window after each block, however small the block. */
const MAX_MOVED_BYTES = 8 * 1024 ** 3;

export function inflateZstd(bytes: Buffer, maxBytes: number): Buffer | undefined {
  checkCost(bytes);
  const blocks: Uint8Array[] = [];
  let sizeBytes = 0;
  const decoder = new (fzstd().Decompress)((block) => {
    sizeBytes += block.length;
    if (sizeBytes > maxBytes) throw new RangeError('too large');
    blocks.push(block);
  });
  try {
    decoder.push(bytes, true);
  } catch (error) {
    if (sizeBytes > maxBytes) return undefined;
    throw error;
  }
  return Buffer.concat(blocks);
}

function checkCost(bytes: Buffer): void {
  let movedBytes = 0;
  for (let rest = bytes; rest.length > 0; ) {
    const { windowBytes, blockCount, sizeBytes } = firstFrameOf(rest);
    movedBytes += Math.max(windowBytes, MAX_BLOCK_BYTES) * blockCount;
    if (windowBytes > MAX_WINDOW_BYTES || movedBytes > MAX_MOVED_BYTES) {
      const shape = `${blockCount} blocks and a window of ${windowBytes} bytes`;
      throw new BadBatchError('too-large', `A zstd batch with ${shape} costs too much to inflate`);
    }
    rest = rest.subarray(sizeBytes);
  }
}

function firstFrameOf(bytes: Buffer): { windowBytes: number; blockCount: number; sizeBytes: number } {
  if (bytes.readUInt32LE(0) !== FRAME_MARKER) throw new Error('it does not start with a frame');
  const flags = bytes.readUInt8(4);
  if (flags & 3) throw new Error('it needs a dictionary');
  const sizeFieldBytes = 1 << (flags >> 6);
  let position = 5;
  let windowBytes: number;
  if (flags & FLAG.singleSegment) {
    // The window is the whole content, whose size follows.
    windowBytes =
      sizeFieldBytes === 8 ? Number(bytes.readBigUInt64LE(5)) : bytes.readUIntLE(5, sizeFieldBytes);
    position += sizeFieldBytes;
  } else {
    const descriptor = bytes.readUInt8(5);
    windowBytes = 2 ** (7 + (descriptor >> 3)) * (8 + (descriptor & 7));
    position += 1 + (sizeFieldBytes > 1 ? sizeFieldBytes : 0);
  }
  let blockCount = 0;
  for (let isLast = false; !isLast; blockCount++) {
    const header = bytes.readUIntLE(position, 3);
    if (header >> 3 > MAX_BLOCK_BYTES) throw new Error('a block is larger than the format allows');
    isLast = (header & 1) === 1;
    position += 3 + (((header >> 1) & 3) === RUN_LENGTH_BLOCK ? 1 : header >> 3);
  }
  const sizeBytes = position + (flags & FLAG.checksum ? 4 : 0);
  if (sizeBytes > bytes.length) throw new Error('a frame is cut short');
  return { windowBytes, blockCount, sizeBytes };
}
