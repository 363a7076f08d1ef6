import { existsSync } from 'node:fs';
import { copyFile, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import type { Logger, Settings } from '@headway/common';
import { Cache, type Step } from '../changes/cache.ts';
import { feedsOf } from '../tfl/feeds.ts';
import { DeliveryError } from './error.ts';
import { appendToJournal, rewriteJournal } from './journal.ts';
import { lockFolder } from './lock.ts';
import { restore } from './restore.ts';
import { entriesOf, snapshot } from './snapshot.ts';
import { State } from './state.ts';

/** The file is rewritten once it has grown by this much, and by twice its snapshot. */
const MIN_GROWTH_BYTES = 64 * 2 ** 20;

/** The state, kept under `STATE_DIR` so that a restart publishes only what has changed. */
export class SavedState extends State {
  readonly #path: string;
  /** How much more may be appended. At 0, the next write is a snapshot. */
  #roomBytes = 0;

  private constructor(
    private readonly settings: Settings,
    private readonly logger: Logger,
    private readonly lock: FileHandle,
  ) {
    super(new Cache(settings));
    this.#path = join(settings.STATE_DIR, 'producer.state');
  }

  static async open(settings: Settings, logger: Logger, { fresh = false } = {}): Promise<SavedState> {
    const state = new SavedState(settings, logger, await lockFolder(settings.STATE_DIR));
    try {
      if (existsSync(state.#path)) await state.#restore(fresh);
      return state;
    } catch (error) {
      await state.close();
      throw error;
    }
  }

  override async record(steps: Step[], position = this.position): Promise<void> {
    await super.record(steps, position);
    const roomBytes = this.#roomBytes;
    // If this write fails it may leave half a line, so the one after it must start the file again.
    this.#roomBytes = 0;
    try {
      if (roomBytes > 0)
        this.#roomBytes = roomBytes - (await appendToJournal(this.#path, entriesOf(steps, position)));
      else await this.#writeSnapshot();
    } catch (error) {
      if (!(error instanceof Error && 'syscall' in error)) throw error;
      throw new DeliveryError(`The state cannot be written to ${this.#path}: ${error.message}`);
    }
  }

  override async close(): Promise<void> {
    await this.lock.close();
  }

  async #restore(fresh: boolean): Promise<void> {
    const { cache, settings, logger } = this;
    const flaw = await restore(this.#path, this, settings);
    cache.forgetFeedsExcept(flaw || fresh ? [] : feedsOf(settings).map(({ name }) => name));
    if (!flaw && !fresh) return logger.info(`Resuming with ${cache.size} predictions from ${this.#path}`);

    cache.apply({ step: 'doubted' });
    const outcome = `${cache.size} predictions are in doubt, and will be sent again or removed.`;
    if (!flaw) return logger.info(`Starting afresh. ${outcome}`);
    if (flaw.isUnreadable) await copyFile(this.#path, `${this.#path}.set-aside`);
    const copy = flaw.isUnreadable ? ` A copy is in ${this.#path}.set-aside.` : '';
    logger.warn(`The saved state was set aside: ${flaw.reason}.${copy} Its ${outcome}`);
  }

  async #writeSnapshot(): Promise<void> {
    const sizeBytes = await rewriteJournal(this.#path, snapshot(this.cache, this.position, this.settings));
    this.#roomBytes = Math.max(MIN_GROWTH_BYTES, 2 * sizeBytes);
  }
}
