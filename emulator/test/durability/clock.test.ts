import { expect, onTestFinished, test, vi } from 'vitest';
import { TokenBuckets } from '../../src/streams/admission/token-buckets.ts';
import { Clock } from '../../src/streams/clock.ts';
import { FakeDisk } from '../log/support/fake-disk.ts';
import { openLedger } from '../log/support/logs.ts';

const HOUR_MS = 3_600_000;
const START_MS = Date.UTC(2026, 0, 1);

/** On a machine whose clock can be set, as NTP does, apart from the time that really passes. */
async function clockOnMachine() {
  const { ledger } = await openLedger(new FakeDisk());
  vi.useFakeTimers({ now: START_MS, toFake: ['Date', 'hrtime'] });
  onTestFinished(() => void vi.useRealTimers());
  const clock = new Clock(ledger);
  expect(clock.now()).toBe(START_MS);
  return { clock, step: (ms: number) => vi.setSystemTime(Date.now() + ms), pass: vi.advanceTimersByTime };
}

test("when the machine's clock steps back, time goes on at real speed and rates recover", async () => {
  const { clock, step, pass } = await clockOnMachine();
  const buckets = new TokenBuckets(clock);
  const rate = { perSecond: 5, burst: 10 };
  buckets.take('reader', rate, 10);
  step(-HOUR_MS);
  expect(buckets.waitMs('reader', rate, 1)).toBe(200);
  pass(200);
  expect(clock.now()).toBe(START_MS + 200);
  expect(buckets.waitMs('reader', rate, 1)).toBe(0);

  await clock.advance(1000);
  expect(clock.now()).toBe(START_MS + 1200);
});

test('a step forward is followed, but one that only undoes a step back is not counted again', async () => {
  const { clock, step } = await clockOnMachine();
  step(-HOUR_MS);
  expect(clock.now()).toBe(START_MS);
  step(HOUR_MS);
  expect(clock.now()).toBe(START_MS);
  step(HOUR_MS);
  expect(clock.now()).toBe(START_MS + HOUR_MS);
});

test("a reset goes back to the machine's time, and ages carry on", async () => {
  const { clock, step, pass } = await clockOnMachine();
  step(-HOUR_MS);
  clock.rewind();
  pass(5);
  expect([clock.now(), clock.steadyMs()]).toEqual([START_MS - HOUR_MS + 5, START_MS + 5]);
});
