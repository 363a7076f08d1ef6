import { existsSync } from 'node:fs';
import { type FileHandle, rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { Logger, Settings } from '@headway/common';
import { Cache, type Step } from '../changes/cache.ts';
import type { EndOffsets } from '../publish/publisher.ts';
import { appendToJournal, DamagedJournal, rewriteJournal } from './journal.ts';
import { lockFolder } from './lock.ts';
import { encode, ForeignState, restore, snapshot } from './snapshot.ts';
import type { State } from './state.ts';

/** The file is rewritten once it has grown by this much, and by twice its snapshot. */
const MIN_GROWTH_BYTES = 32 * 2 ** 20;

/** The cache, kept under `STATE_DIR` so that a restart publishes only what has changed. */
export class SavedState implements State {
  readonly cache: Cache;
  readonly #path: string;
  #ends: EndOffsets = {};
  /** How much more may be appended. At 0, the next write is a snapshot. */
  #roomBytes = 0;
  #hasWritten = false;

  private constructor(
    private readonly settings: Settings,
    private readonly logger: Logger,
    private readonly lock: FileHandle,
  ) {
    this.cache = new Cache(settings);
    this.#path = join(settings.STATE_DIR, 'producer.state');
  }

  static async open(settings: Settings, logger: Logger, { fresh = false } = {}): Promise<SavedState> {
    const state = new SavedState(settings, logger, await lockFolder(settings.STATE_DIR));
    try {
      if (!fresh && existsSync(state.#path)) await state.#restore();
      return state;
    } catch (error) {
      await state.close();
      throw error;
    }
  }

  async record(step: Step, ends?: EndOffsets): Promise<void> {
    this.cache.apply(step);
    Object.assign(this.#ends, ends);
    const roomBytes = this.#roomBytes;
    // If this write fails it may leave half a line, so the one after it must start the file again.
    this.#roomBytes = 0;
    this.#hasWritten = true;
    if (roomBytes > 0)
      this.#roomBytes = roomBytes - (await appendToJournal(this.#path, encode({ ...step, ends })));
    else await this.#writeSnapshot();
  }

  async setAsideIfAhead(ends: EndOffsets): Promise<boolean> {
    const short = Object.entries(ends).find(([partition, end]) => end < (this.#ends[partition] ?? 0));
    if (!short) return false;
    await this.#setAside(`partition ${short[0]} ends at offset ${short[1]}, below the last one acknowledged`);
    return true;
  }

  /** After a last snapshot, the next start is quick and notices a file that was cut short. Nothing else needs it. */
  async close(): Promise<void> {
    try {
      if (this.#hasWritten) await this.#writeSnapshot();
    } catch (error) {
      this.logger.warn(`Could not tidy ${this.#path}: ${(error as Error).message}`);
    }
    await this.lock.close();
  }

  async #restore(): Promise<void> {
    try {
      this.#ends = await restore(this.#path, this.cache, this.settings);
      this.logger.info(`Resuming with ${this.cache.values.size} predictions from ${this.#path}`);
    } catch (error) {
      if (!(error instanceof DamagedJournal || error instanceof ForeignState)) throw error;
      await this.#setAside(error.message);
    }
  }

  async #setAside(reason: string): Promise<void> {
    const asidePath = `${this.#path}.set-aside`;
    if (existsSync(this.#path)) await rename(this.#path, asidePath);
    this.cache.clear();
    this.#ends = {};
    this.#roomBytes = 0;
    this.logger.warn(
      `The saved state was set aside as ${asidePath}: ${reason}. The whole board will be published.`,
    );
  }

  async #writeSnapshot(): Promise<void> {
    const sizeBytes = await rewriteJournal(this.#path, snapshot(this.cache, this.#ends, this.settings));
    this.#roomBytes = Math.max(MIN_GROWTH_BYTES, 2 * sizeBytes);
  }
}
