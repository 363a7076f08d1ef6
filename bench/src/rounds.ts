import type { Contestant, Figures } from './row.ts';
import { Scope } from './scope.ts';

/** Each contestant's figures, one set per round. */
export type Results = Map<string, Figures[]>;

/** The order is reversed in every other round, so that drift in the machine's speed favours nobody. */
export async function alternate(contestants: Record<string, Contestant>, rounds: number): Promise<Results> {
  const entries = Object.entries(contestants);
  const results: Results = new Map(entries.map(([name]) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, contestant] of round % 2 === 0 ? entries : entries.toReversed()) {
      results.get(name)?.push(await Scope.run(contestant));
    }
  }
  return results;
}

/** Interpolates between neighbours, so that 0.5 gives the usual median. */
export function quantile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * share;
  const below = sorted[Math.floor(position)] ?? Number.NaN;
  const above = sorted[Math.ceil(position)] ?? Number.NaN;
  return below + (above - below) * (position % 1);
}

export async function secondsTaken(work: () => Promise<unknown>): Promise<number> {
  const startedMs = performance.now();
  await work();
  return (performance.now() - startedMs) / 1000;
}

/** A figure is worth nothing unless all of the work was done. */
export function requireCount(what: string, actual: number, expected: number): void {
  if (actual !== expected) throw new Error(`Expected ${expected} ${what}, but counted ${actual}.`);
}
