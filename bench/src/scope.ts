import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Not the system's temporary folder, which is often in memory, where a sync costs nothing. */
const DATA_DIR = fileURLToPath(new URL('../../.headway/bench', import.meta.url));

/** Owns the processes and folders of one piece of work. */
export class Scope {
  static readonly #open: Scope[] = [];
  readonly #cleanUps: (() => unknown)[] = [];

  static async run<T>(work: (scope: Scope) => Promise<T>): Promise<T> {
    const scope = new Scope();
    Scope.#open.push(scope);
    try {
      return await work(scope);
    } finally {
      await scope.#close();
      Scope.#open.pop();
    }
  }

  /** For Ctrl-C, which must not leave gigabytes behind. */
  static async closeAll(): Promise<void> {
    for (const scope of Scope.#open.toReversed()) await scope.#close();
  }

  defer(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  async folder(): Promise<string> {
    await mkdir(DATA_DIR, { recursive: true });
    const dir = await mkdtemp(join(DATA_DIR, 'run-'));
    this.defer(() => rm(dir, { recursive: true, force: true }));
    return dir;
  }

  async #close(): Promise<void> {
    while (this.#cleanUps.length > 0) await this.#cleanUps.pop()?.();
  }
}
