import { expect } from 'vitest';
import { archiveOf, reportOn, START_SEC } from '../../../report/test/support.ts';
import { buildNetwork } from '../../../simulator/src/buses/network.ts';
import { trueArrivals } from '../../../simulator/src/buses/true-arrivals.ts';
import { simulatedPolls } from '../archive/support.ts';

const SEED = Number(process.env.SEED ?? 1);
export const STOPS = Number(process.env.STOPS ?? 80);
export const RUN_SEC = 7200;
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
export async function judge(variables, afterPoll = () => {}, pollCount = RUN_SEC / 30) {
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

export async function expectAccuracy(variables, { leastFound, seesMinutes }) {
  const { report, found, invented, worstWaitError } = await judge(variables);
  expect(found).toBeGreaterThanOrEqual(leastFound);
  expect(invented).toBeLessThanOrEqual(0.01);
  expect(worstWaitError).toBeLessThanOrEqual(0.03);
  expect(report.outages).toEqual([]);
  expect(report.errors.find(({ minutesAhead }) => minutesAhead === seesMinutes).predictions).toBeGreaterThan(
    500,
  );
}
