import { expect, test } from 'vitest';
import { busRouteBoards } from '../../../bench/src/data/real-series.ts';
import { archiveOf, reportOn } from '../../../report/test/support.ts';
import { simulatedPolls } from '../archive/support.ts';
import { expectAccuracy, STOPS } from './judge.ts';

test('finds the true arrivals and waits from lines', async () => {
  const lines = Array.from({ length: STOPS / 80 }, (_, index) => index + 1).join();
  await expectAccuracy({ TFL_LINES: lines }, { leastFound: 0.98, seesMinutes: 25 });
});

test('finds arrivals in real polls of route 25, and says that six minutes are too few for a wait', async ({
  skip,
}) => {
  skip(!process.env.TFL_SAMPLES_DIR, 'TFL_SAMPLES_DIR is not set');
  const boards = busRouteBoards();
  const pinNext = (simulator, poll) => simulator.pin(boards[poll - 1]);
  // The first poll is of the simulator's own board, which is older and has one stop.
  const polls = await simulatedPolls(
    { size: 1, startAt: new Date('2021-03-17T12:00Z') },
    boards.length + 1,
    { TFL_COUNT: '-1' },
    pinNext,
  );
  const report = await reportOn(await archiveOf(polls.flatMap(({ values }) => values)), { line: '25' });
  const timesOf = (bus) =>
    report.arrivals
      .filter(({ vehicleId }) => vehicleId === bus)
      .map(({ arrivedAt }) => new Date(arrivedAt * 1000).toISOString().slice(11, 19));

  // At each of three stops, the last row says that it is at most 25 s away, and the next poll lacks it.
  expect(timesOf('SK20AYS')).toEqual(['15:39:57', '15:41:38', '15:42:46']);
  // It vanishes from nine stops, at least six minutes before it is due at any.
  expect(timesOf('SK20AYO')).toEqual([]);
  expect(report.routes).toMatchObject([
    { arrivals: 27, waitSec: null },
    { arrivals: 27, waitSec: null },
  ]);
});
