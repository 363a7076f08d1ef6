import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';

/**
 * Connections can take every descriptor that the process may have, so some are held back for files. Each swap is
 * synchronous, which leaves no moment for a new connection to get in between.
 */
export class SpareDescriptors {
  readonly #spares: number[] = [];
  #keepers = 0;

  constructor(private readonly count: number) {}

  /** Holds the spares until the returned function is called. */
  keep(): () => void {
    this.#keepers++;
    this.#refill();
    return () => {
      if (--this.#keepers === 0) for (const spare of this.#spares.splice(0)) closeSync(spare);
    };
  }

  open(path: string, flags: string | number): number {
    const open = () => openSync(path, flags, 0o600);
    try {
      return open();
    } catch (error) {
      const spare = (error as NodeJS.ErrnoException).code === 'EMFILE' ? this.#spares.pop() : undefined;
      if (spare === undefined) throw error;
      closeSync(spare);
      return open();
    } finally {
      // If the file is missing, the spare is taken back.
      this.#refill();
    }
  }

  close(file: number): void {
    closeSync(file);
    this.#refill();
  }

  #refill(): void {
    try {
      while (this.#keepers > 0 && this.#spares.length < this.count) this.#spares.push(openSync(devNull, 'r'));
    } catch {
      // The rest are in use, and come back as their files close.
    }
  }
}
