import { countLeading } from '../../log/index.ts';

const MAX_RUN_LENGTH = 1024;

/** A set of strings in order. It is kept as short sorted runs, so that no change has to move or sort them all. */
export class SortedKeys {
  readonly #runs: string[][] = [];

  add(key: string): void {
    const { run, runIndex, index } = this.#find(key);
    if (!run) this.#runs.push([key]);
    if (!run || run[index] === key) return;
    run.splice(index, 0, key);
    if (run.length > MAX_RUN_LENGTH) this.#runs.splice(runIndex + 1, 0, run.splice(MAX_RUN_LENGTH / 2));
  }

  delete(key: string): void {
    const { run, runIndex, index } = this.#find(key);
    if (run?.[index] !== key) return;
    run.splice(index, 1);
    if (run.length === 0) this.#runs.splice(runIndex, 1);
  }

  /** This key, if it is there, and all after it. The set may change between one and the next. */
  *from(firstKey: string): Generator<string> {
    for (let key = this.#firstFrom(firstKey); key !== undefined; key = this.#firstFrom(`${key}\0`)) yield key;
  }

  #firstFrom(key: string): string | undefined {
    const { run, runIndex, index } = this.#find(key);
    return run?.[index] ?? this.#runs[runIndex + 1]?.[0];
  }

  /** Where the key is, or would go. */
  #find(key: string) {
    const runIndex = Math.max(0, countLeading(this.#runs, (run) => (run[0] as string) <= key) - 1);
    const run = this.#runs[runIndex];
    return { run, runIndex, index: countLeading(run ?? [], (other) => other < key) };
  }
}
