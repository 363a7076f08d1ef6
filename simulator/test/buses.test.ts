import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { arrivalsAt } from '../src/buses/arrivals.ts';
import { buildNetwork } from '../src/buses/network.ts';
import { trueArrivals } from '../src/buses/true-arrivals.ts';
import { identity, simulatorForTest } from './support/simulator.ts';

const startAt = new Date('2026-03-02T08:00:00Z');
const byIdentity = (rows) => new Map(rows.map((row) => [identity(row), row]));
const share = (values, test) => values.filter(test).length / values.length;

/** Pairs of the same prediction on successive boards. */
async function successivePairs(gapSec) {
  const { simulator } = await simulatorForTest({ size: 2000 });
  const pairs = [];
  let before = new Map();
  for (let board = 0; board < 10; board++) {
    const after = byIdentity(simulator.board(3));
    for (const [key, row] of after) if (before.has(key)) pairs.push([before.get(key), row]);
    before = after;
    simulator.advance(gapSec * 1000);
  }
  return pairs;
}

describe('churn', () => {
  // Measured on real polls 15-45 s and 46-90 s apart.
  it.each([
    { gapSec: 30, still: 0.94, within30: 0.95, within60: 0.975, p99Sec: 118 },
    { gapSec: 60, still: 0.87, within30: 0.89, within60: 0.93, p99Sec: 189 },
  ])('moves arrival times as TfL does over $gapSec s', async (measured) => {
    const pairs = await successivePairs(measured.gapSec);
    const moves = pairs
      .map(([a, b]) => Math.abs(Date.parse(a.expectedArrival) - Date.parse(b.expectedArrival)) / 1000)
      .sort((a, b) => a - b);

    expect(Math.abs(share(moves, (sec) => sec === 0) - measured.still)).toBeLessThan(0.02);
    expect(Math.abs(share(moves, (sec) => sec <= 30) - measured.within30)).toBeLessThan(0.02);
    expect(Math.abs(share(moves, (sec) => sec <= 60) - measured.within60)).toBeLessThan(0.02);
    expect(Math.abs(moves[Math.floor(moves.length * 0.99)] / measured.p99Sec - 1)).toBeLessThan(0.25);
    expect(share(pairs, ([a, b]) => a.id === b.id)).toBe(1);
    expect(share(pairs, ([a, b]) => a.timestamp !== b.timestamp && a.timing.sent !== b.timing.sent)).toBe(1);
  });

  it('lets a bus vanish well before it is due, and return', async () => {
    const { simulator } = await simulatorForTest({ size: 400 });
    const boards = Array.from({ length: 40 }, () => {
      simulator.advance(60_000);
      return byIdentity(simulator.board(9));
    });
    const returned = boards
      .slice(0, -2)
      .flatMap((board, index) =>
        [...board]
          .filter(([, row]) => row.timeToStation > 600 && row.timeToStation < 1200)
          .filter(([key]) => !boards[index + 1].has(key) && boards[index + 2].has(key)),
      );

    expect(returned.length).toBeGreaterThan(0);
  });

  it('has replaced every bus after three hours', async () => {
    const { simulator } = await simulatorForTest();
    const before = byIdentity(simulator.board(-1));
    simulator.advance(3 * 3600_000);

    expect(simulator.board(-1).filter((row) => before.has(identity(row)))).toEqual([]);
  });
});

describe('the buses', () => {
  const network = buildNetwork(1, 400);
  const arrivals = trueArrivals(network, 0, 7200);

  it('sometimes come in a bunch', () => {
    const headways = network.flatMap((route) =>
      route.stops.flatMap((stop) => {
        const times = arrivals
          .filter((each) => each.naptanId === stop.naptanId)
          .map((each) => each.arrivalSec);
        return times.slice(1).map((sec, index) => (sec - times[index]) / route.headwaySec);
      }),
    );

    expect(share(headways, (headway) => headway < 0.25)).toBeGreaterThan(0.04);
    expect(share(headways, (headway) => headway < 0.25)).toBeLessThan(0.2);
  });

  it('arrive when their last prediction said, and never return to a stop that they have passed', () => {
    const calling = (stop, { vehicleId }) => `${stop.naptanId} ${vehicleId}`;
    const truth = new Map(arrivals.map((each) => [calling(each, each), each.arrivalSec]));
    const misses = [];
    let dueCount = 0;
    for (let nowSec = 0; nowSec < 3600; nowSec += 37) {
      for (const { stop, trip, arrivalSec } of arrivalsAt(network, nowSec, Infinity)) {
        const trueSec = truth.get(calling(stop, trip));
        const isDue = arrivalSec === nowSec + 1;
        if (isDue) dueCount++;
        if (trueSec <= nowSec || (isDue && trueSec !== arrivalSec)) misses.push(calling(stop, trip));
      }
    }

    expect(dueCount).toBeGreaterThan(50);
    expect(misses).toEqual([]);
  });

  it('are listed soonest first under a count, although they overtake', () => {
    const times = (count, stop) =>
      arrivalsAt(network.slice(0, 4), 900, count)
        .filter((each) => each.stop === stop)
        .map((each) => each.arrivalSec)
        .sort((a, b) => a - b);

    for (const stop of network.slice(0, 4).flatMap((route) => route.stops.slice(-10)))
      expect(times(2, stop)).toEqual(times(Infinity, stop).slice(0, 2));
  });
});

describe('a board', () => {
  it('shares about one id in 283 rows between buses, and no identity', async () => {
    const { simulator } = await simulatorForTest({ size: 4000 });
    const rows = simulator.board(3);
    const sharedIds = rows.length - new Set(rows.map((row) => row.id)).size;

    expect((sharedIds / rows.length) * 283).toBeGreaterThan(0.5);
    expect((sharedIds / rows.length) * 283).toBeLessThan(1.5);
    expect(byIdentity(rows).size).toBe(rows.length);
  });

  it("has TfL's row size, horizon, time to live and unnamed platforms", async () => {
    const { simulator } = await simulatorForTest({ size: 2000 });
    const rows = simulator.board(9);

    expect(JSON.stringify(rows).length / rows.length / 900).toBeCloseTo(1, 1);
    expect(share(rows, (row) => row.timeToStation > 0 && row.timeToStation <= 1800)).toBe(1);
    expect(
      share(rows, (row) => Date.parse(row.timeToLive) - Date.parse(row.expectedArrival) === 30_000),
    ).toBe(1);
    expect(Math.abs(share(rows, (row) => row.platformName === 'null') - 0.02)).toBeLessThan(0.01);
  });

  it('has the fields of a real response, in its order', async ({ skip }) => {
    skip(!process.env.TFL_SAMPLES_DIR, 'TFL_SAMPLES_DIR is not set');
    const path = `${process.env.TFL_SAMPLES_DIR}/boards/bus_line-24_2026-04-25T180444Z.json`;
    const shape = (row) => Object.entries(row).map(([name, value]) => [name, typeof value]);
    const [real] = JSON.parse(readFileSync(path, 'utf8'));
    const [simulated] = (await simulatorForTest()).simulator.board();

    expect(shape(simulated)).toEqual(shape(real));
    expect(shape(simulated.timing)).toEqual(shape(real.timing));
  });

  it('depends on the seed and the time alone', async () => {
    const [stepped, jumped, other] = await Promise.all(
      [7, 7, 8].map(async (seed) => (await simulatorForTest({ seed, startAt })).simulator),
    );
    for (let step = 0; step < 4; step++) {
      stepped.board();
      stepped.advance();
    }
    jumped.advance(120_000);
    other.advance(120_000);

    expect(stepped.board()).toEqual(jumped.board());
    expect(other.board()).not.toEqual(jumped.board());
  });

  it('stops at 200,000 rows', async () => {
    const { simulator } = await simulatorForTest({ size: 200_000 });

    expect(simulator.board(-1).length).toBe(200_000);
    await expect(simulatorForTest({ size: 200_001 })).rejects.toThrow('from 1 to 200000');
  });
});
