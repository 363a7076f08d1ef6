import { expect, it } from 'vitest';
import { ExpectedBoard } from '../src/demo/expected-board.ts';

const at = (sec) => new Date(Date.UTC(2026, 2, 2, 8, 0, sec)).toISOString();
const row = (id, dueSec = 600) => ({ id, expectedArrival: at(dueSec), timeToLive: at(dueSec + 30) });
const board = (sec, ...rows) => rows.map((each) => ({ ...each, timestamp: at(sec) }));

function removedIds(...boards) {
  const expected = new ExpectedBoard();
  return boards.map((rows) =>
    expected
      .apply(rows)
      .removed.map(({ id }) => id)
      .join(),
  );
}

it('reports a lost row, a stale row and a ghost, whatever the clock fields say', () => {
  const expected = new ExpectedBoard();
  expected.apply(board(0, row('same'), row('lost'), row('stale')));

  const { missing, extra } = expected.compare(
    board(9, row('same'), row('stale', 601), row('ghost'), row('same')),
  );

  expect(missing.map(({ id }) => id)).toEqual(['lost', 'stale']);
  expect(extra.map(({ id }) => id)).toEqual(['stale', 'ghost', 'same']);
});

it('keeps a missing row for one fresh board, and counts no repeated, older or empty one', () => {
  const [both, one] = [[row('a'), row('b')], [row('a')]];

  expect(
    removedIds(
      board(0, ...both),
      board(30, ...one),
      board(30, ...one),
      board(10, ...one),
      [],
      board(60, ...one),
    ),
  ).toEqual(['', '', '', '', '', 'b']);
});

it("drops at once a row past its time to live, a loop's surplus call, and one that TfL removes", () => {
  const first = board(0, row('late', 5), row('loop', 100), row('loop', 900), row('withdrawn'));
  const second = board(60, row('loop', 900), { ...row('withdrawn'), operationType: 2 });

  expect(removedIds(first, second)[1].split(',').sort()).toEqual(['late', 'loop', 'withdrawn']);
});

it('keeps the feeds apart, and lets an empty one lose its rows as they expire', () => {
  const expected = new ExpectedBoard();
  expected.apply(board(60, row('a', 100)), { feed: 'one', polledAtMs: 0 });
  expected.apply(board(0, row('b', 100)), { feed: 'two', polledAtMs: 0 });

  expect(expected.apply([], { feed: 'one', polledAtMs: 69_000 }).removed).toEqual([]);
  expect(expected.apply([], { feed: 'one', polledAtMs: 71_000 }).removed).toMatchObject([{ id: 'a' }]);
  expect(expected.size).toBe(1);
});
