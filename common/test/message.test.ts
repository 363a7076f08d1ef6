import { expect, onTestFinished, test, vi } from 'vitest';
import { expiresAtMs, fold, instantMs, isExpired, parseMessage } from '../src/index.ts';

const NOON_MS = Date.UTC(2026, 6, 1, 12);

test('the fold upserts by predictionKey, and deletes on a removal', () => {
  const board = fold([
    { predictionKey: 'a', version: 1 },
    { predictionKey: 'b' },
    { predictionKey: 'a', version: 2 },
    { predictionKey: 'b', operationType: 2 },
    { predictionKey: 'c', operationType: '2' },
  ]);
  expect([...board.values()]).toEqual([{ predictionKey: 'a', version: 2 }]);
});

test('only rows known to be past their timeToLive have expired', () => {
  const times = ['2026-07-01T11:59:59Z', '2026-07-01T12:00:01Z', '0001-01-01T00:00:00', undefined];
  expect(times.map((timeToLive) => isExpired({ timeToLive }, NOON_MS))).toEqual([true, false, false, false]);
});

test('a train expires at the later of its timeToLive and its arrival', () => {
  const [early, late] = ['2026-07-01T11:59:30Z', '2026-07-01T12:00:00Z'];
  expect(expiresAtMs({ timeToLive: early, expectedArrival: late })).toBe(NOON_MS);
  expect(expiresAtMs({ timeToLive: late, expectedArrival: early })).toBe(NOON_MS);
});

test("TfL's times are UTC with or without a zone, and anything else is no time", () => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  onTestFinished(() => vi.unstubAllEnvs());
  const noons = ['2026-07-01T12:00:00', '2026-07-01T12:00:00.0000001Z', '2026-07-01T13:00:00+01:00'];
  expect(noons.map(instantMs)).toEqual([NOON_MS, NOON_MS, NOON_MS]);
  expect(['', '1', '01/07/2026', '2026-13-01T00:00:00Z', 5].map(instantMs)).toEqual(Array(5).fill(undefined));
});

test('a value that is not one of ours is no message', () => {
  expect(['hello', 'null', '{"id":"1"}', null].map(parseMessage)).toEqual(Array(4).fill(undefined));
  expect(parseMessage(Buffer.from('{"predictionKey":"a"}'))).toEqual({ predictionKey: 'a' });
});
