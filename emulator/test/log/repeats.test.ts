import { expect, test } from 'vitest';
import { Repeats } from '../../src/repeats.ts';

test('a repeat is told again only after the quiet time, however often it comes', () => {
  let nowMs = 0;
  const repeats = new Repeats(10, () => nowMs);
  const told = [];
  for (; nowMs < 25; nowMs++) if (repeats.isWorthTelling('full')) told.push(nowMs);
  expect(told).toEqual([0, 10, 20]);
  expect(repeats.isWorthTelling('other')).toBe(true);
});
