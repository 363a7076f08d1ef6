import { setImmediate } from 'node:timers/promises';
import { StorageError } from './errors.ts';

const MAX_WAITING_BYTES = 256 * 1024 * 1024;

interface Waiting<Write, Result> {
  write: Write;
  sizeBytes: number;
  resolve(result: Result | Promise<Result>): void;
  reject(error: unknown): void;
}

type Commit<Write, Result> = (writes: Write[]) => Promise<(Result | Promise<Result>)[]>;

/** Gathers the writes that arrive while the disk is busy, so that they share the next sync. */
export class GroupCommit<Write, Result> {
  readonly #commit: Commit<Write, Result>;
  readonly #waiting: Waiting<Write, Result>[] = [];
  #waitingBytes = 0;
  #draining: Promise<void> | undefined;

  /**
   * `commit` takes one or more of the first writes and returns a result for each, or stores none and throws. By
   * returning promises it lets the next group begin.
   */
  constructor(commit: Commit<Write, Result>) {
    this.#commit = commit;
  }

  add(write: Write, sizeBytes: number): Promise<Result> {
    if (this.#waitingBytes > MAX_WAITING_BYTES) {
      return Promise.reject(new StorageError('The disk is not keeping up: 256 MiB of writes are waiting'));
    }
    return new Promise((resolve, reject) => {
      this.#waiting.push({ write, sizeBytes, resolve, reject });
      this.#waitingBytes += sizeBytes;
      this.#draining ??= this.#drain();
    });
  }

  async settled(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    do {
      // Requests that have already reached the process get to join this group.
      await setImmediate();
      const writes = this.#waiting.map(({ write }) => write);
      try {
        const results = await this.#commit(writes);
        const stored = this.#take(results.length);
        for (const [index, result] of results.entries()) stored[index]?.resolve(result);
      } catch (error) {
        for (const { reject } of this.#take(writes.length)) reject(error);
      }
    } while (this.#waiting.length > 0);
    this.#draining = undefined;
  }

  #take(count: number): Waiting<Write, Result>[] {
    const taken = this.#waiting.splice(0, count);
    for (const { sizeBytes } of taken) this.#waitingBytes -= sizeBytes;
    return taken;
  }
}
