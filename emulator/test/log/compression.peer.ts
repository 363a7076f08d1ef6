import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { HEADER_BYTES } from '../../src/log/batches/header.ts';
import { checkBatches, decodeBatch } from '../../src/log/index.ts';
import { batchOf } from './support/logs.ts';
import { seeded } from './support/random.ts';
import { CODEC, compressed, resealed, verdictOn } from './support/wire-batch.ts';

const random = seeded(1);
const values = Array.from(
  { length: 20_000 },
  (_, index) => `{"bus":${random.below(1e6)},"stop":${index},"towards":"Victoria"}`,
);

function compressWith(command: string) {
  return (input: Buffer) => {
    const [program, ...flags] = command.replace('SIZE', String(input.length)).split(' ');
    return execFileSync(program, [...flags, '-qc'], { input, maxBuffer: 2 ** 24 });
  };
}

test.each([
  'zstd -1',
  'zstd -19 --no-check',
  'zstd --ultra -22 --stream-size=SIZE',
  'zstd -3 --stream-size=SIZE',
  'zstd -3 --long=27',
  'lz4 -1',
  'lz4 -B4 -BD',
  'lz4 -9 -B5 -BX --no-frame-crc',
])('what `%s` makes is read back, and mutants of it do no harm', (command) => {
  const codec = CODEC[command.split(' ')[0]];
  const batchWith = (count: number) =>
    compressed(batchOf(values.slice(0, count)).bytes, codec, compressWith(command));
  for (const count of [1, 100, values.length]) {
    const [batch] = checkBatches(batchWith(count));
    expect(decodeBatch(batch.bytes).map(({ value }) => String(value))).toEqual(values.slice(0, count));
  }
  // The largest window costs too much to decode hundreds of times.
  if (command.includes('--long')) return;
  const batch = batchWith(100);
  for (let round = 0; round < 150; round++) {
    const mutant = resealed(batch, (copy) => {
      copy[HEADER_BYTES + random.below(copy.length - HEADER_BYTES)] = random.below(256);
    });
    if (verdictOn(mutant) === 'accepted') expect(decodeBatch(mutant)).toHaveLength(100);
  }
});
