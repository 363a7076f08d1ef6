// These need no peer, but are too slow for `npm test`.
import { expect, test } from 'vitest';
import { expectAccuracy, judge, RUN_SEC } from './judge.ts';

test('finds the true arrivals and waits from every prediction of a mode', async () => {
  await expectAccuracy({ TFL_COUNT: '-1' }, { leastFound: 0.98, seesMinutes: 25 });
});

test('finds the true arrivals and waits from one bus a stop', async () => {
  await expectAccuracy({}, { leastFound: 0.96, seesMinutes: 5 });
});

test('takes no outage of the producer for a wait', async () => {
  const outagesSec = { 60: 300, 120: 1200 };
  const skip = (simulator, poll) => simulator.advance((outagesSec[poll] ?? 0) * 1000);
  const { report, worstWaitError } = await judge({ TFL_COUNT: '-1' }, skip, (RUN_SEC - 1500) / 30);

  expect(report.outages).toHaveLength(2);
  expect(worstWaitError).toBeLessThan(0.05);
});
