import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

/** Visits the items, `width` at a time, and lets requests be served whenever it has run for a few milliseconds. */
export async function forEachInSlices<Item>(
  items: Iterable<Item>,
  visit: (item: Item) => unknown,
  width = 1,
): Promise<void> {
  const iterator = items[Symbol.iterator]();
  let restAtMs = performance.now() + SLICE_MS;
  let resting: Promise<void> | undefined;
  async function rest() {
    await setImmediate();
    restAtMs = performance.now() + SLICE_MS;
    resting = undefined;
  }
  async function work() {
    for (let next = iterator.next(); !next.done; next = iterator.next()) {
      await visit(next.value);
      if (performance.now() >= restAtMs) resting ??= rest();
      if (resting) await resting;
    }
  }
  await Promise.all(Array.from({ length: width }, work));
}
