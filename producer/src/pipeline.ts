import type { Settings } from '@headway/common';
import { readBoard } from './changes/board.ts';
import { compare, expiredRows, newerRows, noteTimestamps, unfollowedRows } from './changes/compare.ts';
import { judge, type Outline, taken, type Verdict } from './changes/freshness.ts';
import type { Change } from './changes/message.ts';
import type { Delivery, Sent } from './delivery/deliver.ts';
import { DeliveryError } from './delivery/error.ts';
import type { State } from './delivery/state.ts';
import type { Feed } from './tfl/feeds.ts';
import { type Answer, digestOf } from './tfl/request.ts';

export interface Outcome {
  verdict: Verdict;
  /** An empty board has no clock. */
  clockMs?: number;
  fetched: number;
  skipped: number;
  published: number;
  removed: number;
}

const NOTHING_SENT = { published: 0, removed: 0 };

/** Takes each board to the stream: is it fresh, what has changed, send that. One board at a time. */
export class Pipeline {
  /** By feed, how many of its last messages have not been acknowledged. */
  readonly #unconfirmed = new Map<string, number>();
  #hasRemovedUnfollowed = false;

  constructor(
    private readonly settings: Settings,
    private readonly state: State,
    private readonly delivery: Delivery,
    private readonly deadline: AbortSignal,
    private readonly onDelivered: (landed: Sent[], sent: number, total: number) => void,
  ) {}

  get unconfirmed(): number {
    return [...this.#unconfirmed.values()].reduce((sum, count) => sum + count, 0);
  }

  async publish(feed: Feed, answer: Answer, nowMs: number): Promise<Outcome> {
    const { settings, state } = this;
    const { cache } = state;
    await this.delivery.connect();
    cache.advanceTo(nowMs);
    const last = cache.lastBoards.get(feed.name);
    const isFinished = !cache.unfinished.has(feed.name);

    const digest = digestOf(answer);
    if (isFinished && digest === last?.digest && feed.url === last.url) {
      const { clockMs, fetched, skipped } = last;
      return { verdict: 'repeated', clockMs, fetched, skipped, ...NOTHING_SENT };
    }

    const board = await readBoard(answer, feed, cache);
    const { clock, fetched, skipped } = board;
    if (!clock) return { verdict: 'empty', fetched, skipped, ...(await this.#expire(feed, nowMs)) };

    const outline: Outline = {
      feed: feed.name,
      url: feed.url,
      digest,
      fetched,
      skipped,
      polledAtMs: nowMs,
      ...clock,
    };
    const figures = { clockMs: clock.clockMs, fetched, skipped };
    let verdict = judge(outline, last);
    // A board stays fresh until all of it has got through.
    if (verdict === 'repeated' && !isFinished) verdict = 'fresh';

    if (last && (verdict === 'repeated' || verdict === 'older')) {
      if (!isFinished) throw stillUnsent('an older board');
      const newer = newerRows(board, last, cache, settings);
      noteTimestamps(board, cache);
      return {
        verdict: newer.length > 0 ? 'fresh' : verdict,
        ...figures,
        ...(await this.#send(feed, newer)),
      };
    }

    const { began, changes } = compare(board, taken(outline, last), cache, settings);
    noteTimestamps(board, cache);
    await state.record([began]);
    return { verdict, ...figures, ...(await this.#send(feed, changes)) };
  }

  /** Removes the rows of feeds that are no longer followed, as part of this feed's poll. */
  async removeUnfollowed(feed: Feed, followed: Feed[], nowMs: number): Promise<number> {
    if (this.#hasRemovedUnfollowed) return 0;
    const removals = unfollowedRows(new Set(followed.map(({ name }) => name)), nowMs, this.state.cache);
    const { removed } = await this.#send(feed, removals);
    this.#hasRemovedUnfollowed = true;
    return removed;
  }

  async #expire(feed: Feed, nowMs: number) {
    const { cache } = this.state;
    const removals = expiredRows(feed.name, nowMs, cache, this.settings);
    // An empty board settles an unfinished one only once nothing is left of it.
    const settles = !cache.unfinished.has(feed.name) || removals.length === cache.ofFeed(feed.name).length;
    if (settles) return this.#send(feed, removals);
    await this.#deliver(feed, removals);
    throw stillUnsent('an empty board');
  }

  async #send(feed: Feed, changes: Change[]) {
    await this.#deliver(feed, changes);
    if (this.state.cache.unfinished.has(feed.name))
      await this.state.record([{ step: 'finished', feed: feed.name }]);
    this.#unconfirmed.delete(feed.name);
    const removed = changes.filter(({ kind }) => kind === 'removal').length;
    return { published: changes.length - removed, removed };
  }

  async #deliver({ name }: Feed, changes: Change[]): Promise<void> {
    let sent = 0;
    if (changes.length > 0) this.#unconfirmed.set(name, changes.length);
    for await (const landed of this.delivery.send(changes, name, this.deadline)) {
      sent += landed.length;
      this.#unconfirmed.set(name, changes.length - sent);
      this.onDelivered(landed, sent, changes.length);
    }
  }
}

function stillUnsent(board: string): DeliveryError {
  return new DeliveryError(`Changes are still unsent or in doubt, and ${board} cannot settle them`);
}
