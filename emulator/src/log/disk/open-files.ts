import { type FileHandle, open } from 'node:fs/promises';
import { sep } from 'node:path';
import pLimit from 'p-limit';

const MAX_OPEN_FILES = 256;
/** Fewer than the open files, so that there is always an idle one to close. */
const MAX_CALLS_AT_ONCE = 64;

interface OpenFile {
  handle: Promise<FileHandle>;
  calls: Set<Promise<unknown>>;
}

/** Keeps the most recently used files open, however many partitions and segments there are. */
export class OpenFiles {
  readonly #files = new Map<string, OpenFile>();
  readonly #inTurn = pLimit(MAX_CALLS_AT_ONCE);

  use<T>(path: string, task: (handle: FileHandle) => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      const file = this.#files.get(path) ?? this.#open(path);
      this.#files.delete(path);
      this.#files.set(path, file);
      const call = file.handle.then(task);
      file.calls.add(call);
      try {
        return await call;
      } catch (error) {
        // The next call starts afresh: the file may have been missing, or its disk replaced.
        if (this.#files.get(path) === file) void this.#close(path, file);
        throw error;
      } finally {
        file.calls.delete(call);
      }
    });
  }

  /** Closes a file, or all those under a folder. */
  async release(path: string): Promise<void> {
    const matches = [...this.#files].filter(([other]) => other === path || other.startsWith(path + sep));
    await Promise.all(matches.map(([other, file]) => this.#close(other, file)));
  }

  #open(path: string): OpenFile {
    if (this.#files.size < MAX_OPEN_FILES) return { handle: open(path, 'r+'), calls: new Set() };
    const idle = [...this.#files].find(([, file]) => file.calls.size === 0);
    const room = idle ? this.#close(...idle) : Promise.resolve();
    return { handle: room.then(() => open(path, 'r+')), calls: new Set() };
  }

  async #close(path: string, file: OpenFile): Promise<void> {
    this.#files.delete(path);
    await Promise.allSettled(file.calls);
    // Whatever matters was synced, so a failure to close loses nothing.
    await file.handle.then((handle) => handle.close()).catch(() => {});
  }
}
