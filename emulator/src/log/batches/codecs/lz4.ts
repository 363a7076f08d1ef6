// The frame's layout: https://github.com/lz4/lz4/blob/dev/doc/lz4_Frame_format.md
import { onFirstUse } from '../../on-first-use.ts';

const lz4 = onFirstUse<typeof import('lz4-napi')>('lz4-napi');

const FRAME_MARKER = 0x184d2204;
const FLAG = { dictionary: 0x01, contentChecksum: 0x04, contentSize: 0x08, blockChecksums: 0x10 };
const MAX_RATIO = 255;
const LARGEST_BLOCK_BYTES = 4 * 1024 * 1024;

export function inflateLz4(bytes: Buffer, maxBytes: number): Buffer | undefined {
  // The library takes no limit. Writers fill each block but the last, so the estimate is at most one block over.
  if (mostBytesIn(bytes) > maxBytes + LARGEST_BLOCK_BYTES) return undefined;
  const inflated = lz4().decompressFrameSync(bytes);
  return inflated.length > maxBytes ? undefined : inflated;
}

function mostBytesIn(frame: Buffer): number {
  if (frame.readUInt32LE(0) !== FRAME_MARKER) throw new Error('it does not start with a frame');
  const flags = frame.readUInt8(4);
  const maxBlockBytes = 256 * 4 ** ((frame.readUInt8(5) >> 4) & 7);
  let position = 7 + (flags & FLAG.contentSize ? 8 : 0) + (flags & FLAG.dictionary ? 4 : 0);
  let mostBytes = 0;
  for (let header = frame.readUInt32LE(position); header !== 0; header = frame.readUInt32LE(position)) {
    const storedBytes = header & 0x7fffffff;
    const isCompressed = header === storedBytes;
    mostBytes += isCompressed ? Math.min(maxBlockBytes, storedBytes * MAX_RATIO) : storedBytes;
    position += 4 + storedBytes + (flags & FLAG.blockChecksums ? 4 : 0);
  }
  const end = position + 4 + (flags & FLAG.contentChecksum ? 4 : 0);
  if (end !== frame.length) throw new Error('it is not one whole frame');
  return mostBytes;
}
