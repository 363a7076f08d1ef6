import type { Address } from '../address.ts';
import { BOARD_INTERVAL_MS } from '../clock.ts';
import { type Board, type BoardSource, type Series, selected, type Turn } from './board.ts';
import { type SavedBoard, savedBoards } from './saved.ts';
import { type Slot, shifted, timeline } from './timeline.ts';

/** Cache headers are in whole seconds, and a client that comes back early would get the same board. */
const ROUNDING_MS = 1000;

export interface ReplayOptions {
  /** Plays the recording at its own pace, as if it had begun at this time. */
  shiftTo?: Date;
  loop?: boolean;
}

/** Saved responses, valid or not, and then the last one for ever, unless they loop. */
export function replayedBoards(dir: string, options: ReplayOptions): BoardSource {
  const slots = slotsOf(savedBoards(dir), options);
  const times = slots.map((slot) => (options.shiftTo ? slot.dueMs : slot.recordedMs)).sort((a, b) => a - b);
  const lapMs = Math.ceil(((times.at(-1) ?? 0) - (times[0] ?? 0)) / 1000) * 1000 + BOARD_INTERVAL_MS;
  return (address) => new Replay(address, slots, lapMs, options);
}

function slotsOf(files: SavedBoard[], { shiftTo, loop }: ReplayOptions): Slot[] {
  // TfL's cache now and then gives an older board, which would hide the newer one that was saved before it.
  if (shiftTo) return timeline(files).sort((a, b) => a.dueMs - b.dueMs);
  return loop ? timeline(files) : files.map((file) => ({ file, recordedMs: 0, dueMs: 0 }));
}

/** A URL that was recorded gets its own files. Any other gets its rows from the latest file of each that was. */
class Replay implements Series {
  readonly #slots: Slot[];
  readonly #isRecorded: boolean;
  readonly #feedCount: number;

  constructor(
    private readonly address: Address,
    all: Slot[],
    private readonly lapMs: number,
    private readonly options: ReplayOptions,
  ) {
    const own = all.filter(({ file }) => file.address?.name === address.name);
    this.#isRecorded = own.length > 0;
    this.#slots = this.#isRecorded ? own : all;
    this.#feedCount = new Set(this.#slots.map(({ file }) => file.address?.name)).size;
  }

  /** The headers send a client back when the next board is due, so that it misses none. */
  turnAt(elapsedMs: number): Turn {
    const { shiftTo, loop } = this.options;
    if (!shiftTo) {
      return { number: Math.floor(elapsedMs / BOARD_INTERVAL_MS), maxAgeMs: 0, sharedMaxAgeMs: 0, ageMs: 0 };
    }
    const { length } = this.#slots;
    const lap = loop ? Math.floor(elapsedMs / this.lapMs) : 0;
    const waiting = this.#slots.findIndex(({ dueMs }) => lap * this.lapMs + dueMs > elapsedMs);
    const next = lap * length + (waiting < 0 ? length : waiting);
    const leftMs = !loop && next === length ? BOARD_INTERVAL_MS : this.#dueMs(next) - elapsedMs + ROUNDING_MS;
    return { number: next - 1, maxAgeMs: leftMs, sharedMaxAgeMs: leftMs, ageMs: 0 };
  }

  board(number: number): Board {
    const newest = Math.max(0, this.options.loop ? number : Math.min(number, this.#slots.length - 1));
    if (this.#isRecorded) return this.#read(newest);
    const latest = new Map<string | undefined, Board>();
    for (let earlier = newest; earlier >= 0 && latest.size < this.#feedCount; earlier--) {
      const feedName = this.#slot(earlier).file.address?.name;
      if (!latest.has(feedName)) latest.set(feedName, this.#read(earlier));
    }
    return selected([...latest.values()], this.address);
  }

  #read(number: number): Board {
    const { shiftTo } = this.options;
    const { file, recordedMs } = this.#slot(number);
    const shiftMs = shiftTo ? shiftTo.getTime() + this.#dueMs(number) - recordedMs : this.#lapStartMs(number);
    return shifted(file.read(), shiftMs);
  }

  #dueMs(number: number): number {
    return this.#lapStartMs(number) + this.#slot(number).dueMs;
  }

  #lapStartMs(number: number): number {
    return Math.floor(number / this.#slots.length) * this.lapMs;
  }

  #slot(number: number): Slot {
    return this.#slots[number % this.#slots.length] as Slot;
  }
}
