import { createHash } from 'node:crypto';

export type Random = ReturnType<typeof seeded>;

/** The same seed gives the same choices, so a failure can be replayed. */
export function seeded(seed: number) {
  let state = (createHash('sha256').update(String(seed)).digest().readUInt32BE(0) % 2147483646) + 1;
  const fraction = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const below = (limit: number) => Math.floor(fraction() * limit);
  return {
    below,
    chance: (probability: number) => fraction() < probability,
    pick: <Item>(items: readonly Item[]) => items[below(items.length)],
  };
}
