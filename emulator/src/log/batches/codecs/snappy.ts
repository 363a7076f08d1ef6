import { onFirstUse } from '../../on-first-use.ts';

const snappy = onFirstUse<{ uncompressSync(block: Buffer): Buffer }>('snappy');

/** Java's clients wrap their blocks as the xerial library does. librdkafka sends one bare block. */
const XERIAL_MARKER = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;
/** Enough to reach the inflate limit with the smallest blocks that xerial makes, of 1 KiB. */
const MAX_XERIAL_BLOCKS = 65_536;

export function inflateSnappy(bytes: Buffer, maxBytes: number): Buffer | undefined {
  const isWrapped = XERIAL_MARKER.equals(bytes.subarray(0, XERIAL_MARKER.length));
  const blocks = isWrapped ? xerialBlocks(bytes) : [bytes];
  if (blocks.reduce((sum, block) => sum + inflatedSizeOf(block), 0) > maxBytes) return undefined;
  return Buffer.concat(blocks.map((block) => snappy().uncompressSync(block)));
}

function xerialBlocks(bytes: Buffer): Buffer[] {
  const blocks: Buffer[] = [];
  for (let position = XERIAL_HEADER_BYTES; position < bytes.length; ) {
    const end = position + 4 + bytes.readUInt32BE(position);
    if (end > bytes.length) throw new Error('a block is cut short');
    if (blocks.length === MAX_XERIAL_BLOCKS) throw new Error(`it has over ${MAX_XERIAL_BLOCKS} blocks`);
    blocks.push(bytes.subarray(position + 4, end));
    position = end;
  }
  return blocks;
}

/** A block opens with its inflated size, as a varint of up to five bytes. */
function inflatedSizeOf(block: Buffer): number {
  let sizeBytes = 0;
  for (const [index, byte] of block.subarray(0, 5).entries()) {
    sizeBytes += (byte & 0x7f) * 128 ** index;
    if (byte < 0x80) return sizeBytes;
  }
  throw new Error('a block does not state its size');
}
