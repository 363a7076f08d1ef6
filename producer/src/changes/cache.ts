import type { Settings } from '@headway/common';
import { LRUCache } from 'lru-cache';
import type { Span } from '../tfl/json-bytes.ts';
import { idHash } from './clock-fields.ts';
import type { FreshBoard } from './freshness.ts';
import type { Row } from './row.ts';
import { RowStore } from './row-store.ts';

/** The one record of a prediction that the stream holds, or may hold. */
export interface Held {
  readonly key: string;
  /** The row last sent, with its fingerprint. A removal repeats it. */
  row: Row;
  /** The last fresh board that had the prediction. Its feed is the prediction's. */
  lastBoard: FreshBoard;
  /** In doubt, it is sent again or removed at its feed's next fresh board. */
  status: 'settled' | 'in doubt';
  /** Where the broker put it. */
  partition: number;
  offset: number;
  /** Which reading of a board last recognised it. See `Unchanged`. */
  mark: number;
}

/** All that can happen to the cache. The steps are journalled, and replaying them rebuilds it. */
export type Step =
  // A fresh board had all of its feed's predictions but the `absent`, and the `adopted` of other feeds.
  | { step: 'began'; board: FreshBoard; absent: string[]; adopted: string[] }
  // Messages are about to go, and their keys are in doubt until they land. `value` spares writing a row twice.
  | { step: 'sending'; board: FreshBoard; upserts: [key: string, row: Row, value?: Buffer][] }
  | { step: 'removing'; feed: string; keys: string[] }
  | { step: 'landed'; upserts: [key: string, partition: number, offset: number][]; removals: string[] }
  // All of the feed's changes have landed.
  | { step: 'finished'; feed: string }
  // The stream is not as we left it.
  | { step: 'doubted' };

/** What the stream holds, as far as we know. */
export class Cache {
  readonly #records = new Map<string, Held>();
  /** Keeps a record settled while fresh boards renew it. One that expires or is evicted falls into doubt. */
  readonly #settled: LRUCache<Held, true>;
  /** The same records by feed, so that a line's poll does not go through all of London's. */
  readonly #byFeed = new Map<string, Set<Held>>();
  readonly #byIdHash = new Map<number, Held>();
  /** Has the bytes of the records' rows, and lends room for those of the board in hand. */
  readonly store = new RowStore();
  readonly lastBoards = new Map<string, FreshBoard>();
  /** The feeds with changes that have not been acknowledged. */
  readonly unfinished = new Set<string>();
  #nowMs = 0;
  /** No settled record was last renewed before this. */
  #oldestMs = 0;

  constructor(settings: Settings) {
    this.#settled = new LRUCache({
      // Unlike `max`, this reserves no memory up front.
      maxSize: settings.DEDUP_MAX_IDS,
      sizeCalculation: () => 1,
      ttl: Math.ceil(settings.DEDUP_TTL_SEC * 1000),
      ttlResolution: 0,
      perf: { now: () => this.#nowMs },
      dispose: (_, held) => {
        held.status = 'in doubt';
      },
    });
  }

  get size(): number {
    return this.#records.size;
  }

  get(key: string): Held | undefined {
    return this.#records.get(key);
  }

  /** The prediction that a row is likely to be, found without parsing it. */
  guess(bytes: Span): Held | undefined {
    return this.#byIdHash.get(idHash(bytes));
  }

  all(): Held[] {
    return [...this.#records.values()];
  }

  ofFeed(feed: string): Held[] {
    return [...this.#feedSet(feed)];
  }

  /** Ages the records. The caller gives the time, which keeps this folder free of clocks. */
  advanceTo(nowMs: number): void {
    this.#nowMs = nowMs;
    if (nowMs - this.#oldestMs <= this.#settled.ttl) return;
    // Fresh boards may have had a record since it was last renewed. See `#begin`.
    const settled = this.all().filter(({ status }) => status === 'settled');
    settled.sort((a, b) => a.lastBoard.polledAtMs - b.lastBoard.polledAtMs);
    for (const held of settled) this.#renew(held);
    this.#settled.purgeStale();
    this.#oldestMs = nowMs;
    for (const { lastBoard } of this.#settled.keys())
      this.#oldestMs = Math.min(this.#oldestMs, lastBoard.polledAtMs);
  }

  apply(step: Step): void {
    if (step.step === 'began') {
      this.#begin(step);
    } else if (step.step === 'sending') {
      this.unfinished.add(step.board.feed);
      for (const [key, row] of step.upserts) this.#hold(key, row, step.board);
    } else if (step.step === 'removing') {
      this.unfinished.add(step.feed);
      for (const held of this.#find(step.keys)) this.#settled.delete(held);
    } else if (step.step === 'landed') {
      for (const [key, partition, offset] of step.upserts) this.#settle(key, partition, offset);
      for (const key of step.removals) this.#drop(key);
    } else if (step.step === 'finished') {
      this.unfinished.delete(step.feed);
    } else {
      this.#settled.clear();
      for (const feed of this.lastBoards.keys()) this.unfinished.add(feed);
    }
  }

  /** The next board of each other feed is then fresh, whatever its clock. */
  forgetFeedsExcept(feeds: string[]): void {
    for (const known of [this.lastBoards, this.unfinished]) {
      for (const feed of known.keys()) if (!feeds.includes(feed)) known.delete(feed);
    }
  }

  #begin({ board, absent, adopted }: Step & { step: 'began' }): void {
    this.lastBoards.set(board.feed, board);
    this.unfinished.add(board.feed);
    const ofFeed = this.#feedSet(board.feed);
    for (const held of this.#find(adopted)) {
      this.#feedSet(held.lastBoard.feed).delete(held);
      ofFeed.add(held);
    }
    // Renewing every record is dear, so it waits until one could be evicted or, in `advanceTo`, expire.
    const isCrowded = this.size >= this.#settled.maxSize / 2;
    const misses = new Set(this.#find(absent));
    for (const held of ofFeed) {
      if (misses.has(held)) continue;
      held.lastBoard = board;
      if (isCrowded && held.status === 'settled') this.#renew(held);
    }
  }

  #feedSet(feed: string): Set<Held> {
    const set = this.#byFeed.get(feed) ?? new Set();
    this.#byFeed.set(feed, set);
    return set;
  }

  #find(keys: string[]): Held[] {
    return keys.map((key) => this.get(key)).filter((held) => held !== undefined);
  }

  #hold(key: string, row: Row, lastBoard: FreshBoard): void {
    let held = this.get(key);
    if (held?.lastBoard.feed === lastBoard.feed && held.row.idHash === row.idHash) {
      this.store.release(held.row);
      held.row = row;
      held.lastBoard = lastBoard;
      held.status = 'in doubt';
    } else {
      if (held) this.#drop(key);
      held = { key, row, lastBoard, status: 'in doubt', partition: 0, offset: 0, mark: 0 };
      this.#records.set(key, held);
      this.#feedSet(lastBoard.feed).add(held);
    }
    this.store.keep(row);
    // A loop's later call has a number that its row alone does not show.
    if (key === row.firstKey) this.#byIdHash.set(row.idHash, held);
  }

  #settle(key: string, partition: number, offset: number): void {
    const held = this.get(key);
    if (!held) return;
    held.status = 'settled';
    held.partition = partition;
    held.offset = offset;
    this.#renew(held);
  }

  #renew(held: Held): void {
    this.#oldestMs = Math.min(this.#oldestMs, held.lastBoard.polledAtMs);
    this.#settled.set(held, true, { start: held.lastBoard.polledAtMs });
  }

  #drop(key: string): void {
    const held = this.get(key);
    if (!held) return;
    this.#settled.delete(held);
    this.store.release(held.row);
    this.#records.delete(key);
    this.#feedSet(held.lastBoard.feed).delete(held);
    if (this.#byIdHash.get(held.row.idHash) === held) this.#byIdHash.delete(held.row.idHash);
  }
}
