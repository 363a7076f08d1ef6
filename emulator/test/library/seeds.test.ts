import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../testing/folder.ts';
import { emulatorForTest } from '../support/emulator.ts';

function seeded(contents, options = {}) {
  const seed = contents.map((content) => {
    const path = join(temporaryFolder(), 'a=b.txt');
    writeFileSync(path, content);
    return `orders=${path}`;
  });
  return emulatorForTest({ streams: ['shop/orders'], seed, ...options });
}

const valuesIn = async ({ streams }) => (await streams.read('orders')).map(({ value }) => value);

test.for([
  [['thé\n milk\n']],
  [['\uFEFFthé\r\n\r\n  \r\n milk']],
  [['thé\r milk\r']],
  [['thé', '', '\uFEFF milk']],
])('the files %j give the same two messages', async ([contents]) => {
  expect(await valuesIn(await seeded(contents))).toEqual(['thé', ' milk']);
});

test('a seed keeps bytes that are not UTF-8', async () => {
  const { streams } = await seeded([Buffer.of(0x85, 0xa0, 0x0a)]);
  expect(await streams.read('orders', { encoding: 'buffer' })).toMatchObject([
    { value: Buffer.of(0x85, 0xa0) },
  ]);
});

test('the lines of a long seed go to the partitions in turn', async () => {
  const lines = Array.from({ length: 2005 }, (_, index) => String(index));
  const { streams } = await seeded([lines.join('\n')], { streams: ['shop/orders:3'] });
  const messages = await streams.read('orders');
  expect(messages).toHaveLength(lines.length);
  expect(messages.filter(({ partition, offset, value }) => value !== lines[offset * 3 + partition])).toEqual(
    [],
  );
});

test('a seed comes back after any reset, and is not added again at a restart', async () => {
  const dataDir = temporaryFolder();
  const first = await seeded(['tea'], { dataDir });
  await first.streams.put('orders', ['milk']);
  await first.close();
  const second = await seeded(['tea'], { dataDir });
  expect(await valuesIn(second)).toEqual(['tea', 'milk']);

  await Promise.all([second.reset(), fetch(`${second.endpoint}/_emulator/reset`, { method: 'POST' })]);
  expect(await valuesIn(second)).toEqual(['tea']);
});

test('a seed follows a stream that has been renamed', async () => {
  const dataDir = temporaryFolder();
  const first = await seeded([], { dataDir });
  await first.streams.updateSettings('orders', { stream: 'sales' });
  await first.close();

  expect(await (await seeded(['tea'], { dataDir })).streams.read('sales')).toMatchObject([{ value: 'tea' }]);
});

test('a reset passes over the seed of a stream that does not come back', async () => {
  const dataDir = temporaryFolder();
  await (await seeded([], { dataDir })).close();
  const emulator = await seeded(['tea'], { dataDir, streams: [] });
  expect(await valuesIn(emulator)).toEqual(['tea']);

  await emulator.reset();
  expect(emulator.streams.list()).toEqual([]);
});

test('a seed that cannot be used stops the start, and says why', async () => {
  await expect(seeded([Buffer.from('\uFEFFtea', 'utf16le')])).rejects.toThrow('saved as UTF-16');
  await expect(seeded([`tea\n\n${'x'.repeat(2 ** 20 + 1)}`])).rejects.toThrow('line 3 has 1048577 bytes');
  await expect(seeded(['tea'], { streams: [] })).rejects.toThrow('There is no stream orders');
  await expect(seeded([], { seed: ['orders'] })).rejects.toThrow('is not STREAM=FILE');
  await expect(seeded([], { seed: ['orders=missing'] })).rejects.toThrow(/missing.*no such file/);
});
