import { expect, test } from 'vitest';
import { busRouteBoards } from '../../../bench/src/data/real-series.ts';
import { buildNetwork } from '../../../simulator/src/buses/network.ts';
import { trueArrivals } from '../../../simulator/src/buses/true-arrivals.ts';
import { archiveOf, simulatedPolls } from '../archive/support.ts';
import { reportOn, START_SEC } from './support.ts';

const SEED = Number(process.env.SEED ?? 1);
const STOPS = Number(process.env.STOPS ?? 80);
const RUN_SEC = 7200;
/** The last buses of a run have not been removed yet. */
const JUDGED = { fromMs: (START_SEC + 60) * 1000, toMs: (START_SEC + RUN_SEC - 120) * 1000 };

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** A test of whether these hold the same bus at the same stop, within a minute. */
function isAmong(arrivals) {
  const call = ({ naptanId, vehicleId }) => `${naptanId} ${vehicleId}`;
  // No bus calls at a stop twice in a run of this length.
  const times = new Map(arrivals.map((arrival) => [call(arrival), arrival.arrivedAt]));
  return (arrival) => Math.abs(times.get(call(arrival)) - arrival.arrivedAt) <= 60;
}

function averageWaitSec(arrivals, stops) {
  const headways = stops.flatMap((stop) => {
    const times = arrivals
      .filter(({ naptanId }) => naptanId === stop.naptanId)
      .map(({ arrivedAt }) => arrivedAt);
    return times.slice(1).map((sec, index) => sec - times[index]);
  });
  return sum(headways.map((sec) => sec * sec)) / (2 * sum(headways));
}

/** Runs the producer on the simulator, and compares the report with what the buses really did. */
async function judge(variables, afterPoll = () => {}, pollCount = RUN_SEC / 30) {
  const source = { size: STOPS, seed: SEED, startAt: new Date(START_SEC * 1000) };
  const polls = await simulatedPolls(source, pollCount, variables, afterPoll);
  const report = await reportOn(await archiveOf(polls.flatMap(({ values }) => values)), JUDGED);

  const network = buildNetwork(SEED, STOPS);
  const all = trueArrivals(network, 0, RUN_SEC).map((each) => ({
    ...each,
    arrivedAt: START_SEC + each.arrivalSec,
  }));
  const truth = all.filter(
    ({ arrivedAt }) => arrivedAt * 1000 >= JUDGED.fromMs && arrivedAt * 1000 < JUDGED.toMs,
  );
  const waitErrors = network.map(({ lineId, direction, stops }) => {
    const route = report.routes.find((each) => each.lineId === lineId && each.direction === direction);
    return Math.abs(route.waitSec / averageWaitSec(truth, stops) - 1);
  });
  return {
    report,
    found: truth.filter(isAmong(report.arrivals)).length / truth.length,
    invented: 1 - report.arrivals.filter(isAmong(all)).length / report.arrivals.length,
    worstWaitError: Math.max(...waitErrors),
  };
}

const lines = Array.from({ length: STOPS / 80 }, (_, index) => index + 1).join();

test.each([
  { feed: 'every prediction of a mode', variables: { TFL_COUNT: '-1' }, leastFound: 0.98, seesMinutes: 25 },
  { feed: 'lines', variables: { TFL_LINES: lines }, leastFound: 0.98, seesMinutes: 25 },
  { feed: 'one bus a stop', variables: {}, leastFound: 0.96, seesMinutes: 5 },
])('finds the true arrivals and waits from $feed', async ({ variables, leastFound, seesMinutes }) => {
  const { report, found, invented, worstWaitError } = await judge(variables);
  expect(found).toBeGreaterThanOrEqual(leastFound);
  expect(invented).toBeLessThanOrEqual(0.01);
  expect(worstWaitError).toBeLessThanOrEqual(0.03);
  expect(report.outages).toEqual([]);
  expect(report.errors.find(({ minutesAhead }) => minutesAhead === seesMinutes).predictions).toBeGreaterThan(
    500,
  );
});

test('takes no outage of the producer for a wait', async () => {
  const outagesSec = { 60: 300, 120: 1200 };
  const skip = (simulator, poll) => simulator.advance((outagesSec[poll] ?? 0) * 1000);
  const { report, worstWaitError } = await judge({ TFL_COUNT: '-1' }, skip, (RUN_SEC - 1500) / 30);

  expect(report.outages).toHaveLength(2);
  expect(worstWaitError).toBeLessThan(0.05);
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
