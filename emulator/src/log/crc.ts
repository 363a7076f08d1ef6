import { onFirstUse } from './on-first-use.ts';

// Importing it would make Node scan its loader for exports, which takes longer than loading it.
const library = onFirstUse<typeof import('@node-rs/crc32')>('@node-rs/crc32');

export function crc32c(input: string | Buffer, seed?: number): number {
  return library().crc32c(input, seed);
}
