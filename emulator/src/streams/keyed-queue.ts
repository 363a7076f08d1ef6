import pLimit, { type LimitFunction } from 'p-limit';

/** Runs each key's tasks one after another. A key is forgotten once it has none. */
export class KeyedQueue {
  readonly #busy = new Map<string, { inTurn: LimitFunction; waiting: number }>();

  isBusy(key: string): boolean {
    return this.#busy.has(key);
  }

  async run<T>(key: string, task: () => Promise<T>): Promise<T> {
    const entry = this.#busy.get(key) ?? { inTurn: pLimit(1), waiting: 0 };
    this.#busy.set(key, entry);
    entry.waiting++;
    try {
      return await entry.inTurn(task);
    } finally {
      if (--entry.waiting === 0) this.#busy.delete(key);
    }
  }
}
