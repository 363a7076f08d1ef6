/** Runs tasks one after another, so that each sees all that the one before it stored. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(task: () => Promise<T>): Promise<T> {
    const result = this.#last.then(task);
    this.#last = result.catch(() => {});
    return result;
  }
}

/** A queue for each key, forgotten once it is empty. */
export class KeyedQueue {
  readonly #busy = new Map<string, { queue: Queue; waiting: number }>();

  isBusy(key: string): boolean {
    return this.#busy.has(key);
  }

  async run<T>(key: string, task: () => Promise<T>): Promise<T> {
    const entry = this.#busy.get(key) ?? { queue: new Queue(), waiting: 0 };
    this.#busy.set(key, entry);
    entry.waiting++;
    try {
      return await entry.queue.run(task);
    } finally {
      if (--entry.waiting === 0) this.#busy.delete(key);
    }
  }
}
