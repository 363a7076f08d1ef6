import { expect, test } from 'vitest';
import { SortedKeys } from '../../src/streams/extensions/heads-order.ts';
import { seeded } from './support/random.ts';

test('sorted keys behave as a set that is sorted for each listing, while it grows and while it empties', () => {
  const random = seeded(1);
  const keys = new SortedKeys();
  const model = new Set<string>();
  for (const addedShare of [0.9, 0.5, 0, 0, 0, 0.9]) {
    for (let step = 0; step < 10_000; step++) {
      const key = random.chance(0.01) ? '' : random.below(5000).toString(16);
      const verb = random.chance(addedShare) ? 'add' : 'delete';
      keys[verb](key);
      model[verb](key);
    }
    for (const first of ['', '8', '80', 'g']) {
      expect([...keys.from(first)]).toEqual([...model].sort().filter((key) => key >= first));
    }
  }
});
