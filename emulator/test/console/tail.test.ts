import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Tail } from '../../src/console/page/stream/messages/tail.ts';
import { browse, browseQuery } from '../../src/control/browse/browse.ts';
import { openTestService } from '../support/service.ts';

async function tailForTest(partitions, filter = {}) {
  const { service, stream } = await openTestService({ profile: 'open', spec: `events:${partitions}` });
  const tail = new Tail(
    (query) => browse(service.partitions, stream, browseQuery.parse({ ...filter, ...query })),
    () => {},
  );
  let written = 0;
  const write = (count) =>
    service.puts.put(
      stream,
      Array.from({ length: count }, () => ({ key: null, value: Buffer.from(`<${written++}>`) })),
    );
  const ends = () => service.partitions.of(stream).map(({ endOffset }) => endOffset);
  return { tail, write, ends };
}

test('however it is moved, the tail has no hole or repeat, and stays small', async () => {
  const move = fc.oneof(
    fc.constantFrom('follow', 'older', 'older', 'newer'),
    fc.integer({ min: 1, max: 400 }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(move, { minLength: 20, maxLength: 40 }), async (moves) => {
      const { tail, write, ends } = await tailForTest(3);
      await write(500);
      await tail.follow();
      for (const move of moves) {
        await (typeof move === 'number' ? write(move) : tail[move]());
        expect(tail.rows.length).toBeLessThanOrEqual(300);
        for (const index of [0, 1, 2]) {
          const offsets = tail.rows
            .filter(({ partition }) => partition === index)
            .map(({ offset }) => offset);
          expect(offsets).toEqual(offsets.map((_, rank) => offsets[0] - rank));
        }
        if (move === 'follow') expect(tail.hasNewer(ends())).toBe(false);
      }
    }),
    { seed: 1, numRuns: 8 },
  );
});

test('a jump lands on its message, with its neighbours on both sides', async () => {
  const { tail, write, ends } = await tailForTest(1);
  await write(1000);
  expect(await tail.jump({ offset: 500, partitions: [0] })).toMatchObject({ value: '<500>' });
  expect([tail.rows[0].offset, tail.rows.at(-1).offset]).toEqual([504, 450]);
  expect(tail.hasNewer(ends())).toBe(true);
});

test('a jump finds its offset in whichever partition has it, among messages of the same time', async () => {
  const { tail, write } = await tailForTest(3);
  await write(301);
  expect(await tail.jump({ offset: 42, partitions: [1] })).toMatchObject({ partition: 1, offset: 42 });
  expect(await tail.jump({ offset: 100, partitions: [2, 1, 0] })).toMatchObject({
    partition: 0,
    offset: 100,
  });
  expect(await tail.jump({ offset: 101, partitions: [2, 1, 0] })).toBeUndefined();
});

test('a filtered tail keeps its matches while other messages pour in', async () => {
  const { tail, write } = await tailForTest(2, { text: '<7>' });
  await write(100);
  await tail.follow();
  await write(5000);
  await tail.follow();
  expect(tail.rows).toMatchObject([{ value: '<7>' }]);
  expect(tail.searched).toBe(5100);
});
