import type { Settings } from '@headway/common';
import { readBoard } from './changes/board.ts';
import { changedRows, compare } from './changes/compare.ts';
import { judge, type Outline, taken, type Verdict } from './changes/freshness.ts';
import { expiredRows, unfollowedRows } from './changes/leftovers.ts';
import { newerThanHeld, noteTimestamps } from './changes/row-times.ts';
import type { Delivery, Tally } from './delivery/deliver.ts';
import { DeliveryError } from './delivery/error.ts';
import type { State } from './delivery/state.ts';
import type { Feed } from './tfl/feeds.ts';
import { type Answer, digestOf } from './tfl/request.ts';

export interface Outcome extends Tally {
  verdict: Verdict;
  /** An empty board has no clock. */
  clockMs?: number;
  fetched: number;
  skipped: number;
}

/** Takes each board to the stream: is it fresh, what has changed, send that. One board at a time. */
export class Pipeline {
  #hasRemovedUnfollowed = false;

  constructor(
    private readonly settings: Settings,
    private readonly state: State,
    private readonly delivery: Delivery,
  ) {}

  async publish(feed: Feed, answer: Answer, polledAtMs: number): Promise<Outcome> {
    const { settings, state, delivery } = this;
    const { cache } = state;
    const { name, url } = feed;
    await delivery.connect();
    cache.advanceTo(polledAtMs);
    const last = cache.lastBoards.get(name);
    const isFinished = !cache.unfinished.has(name);

    // The very same bytes need not even be unpacked.
    const digest = digestOf(answer);
    if (isFinished && digest === last?.digest && url === last.url) return outcome('repeated', last);

    const board = await readBoard(answer, feed, cache);
    const { clock, fetched, skipped } = board;
    if (!clock) return { verdict: 'empty', fetched, skipped, ...(await this.#expire(name, polledAtMs)) };

    const outline: Outline = { feed: name, url, digest, fetched, skipped, polledAtMs, ...clock };
    const judged = judge(outline, last);
    // A board stays fresh until all of it has got through.
    const verdict = judged === 'repeated' && !isFinished ? 'fresh' : judged;

    if (last && (verdict === 'repeated' || verdict === 'older')) {
      if (!isFinished) throw stillUnsent('an older board');
      const newer = newerThanHeld(changedRows(board, last.clockMs, cache, settings), outline, last, cache);
      noteTimestamps(board, cache);
      return outcome(newer.length > 0 ? 'fresh' : verdict, outline, await delivery.finish(name, newer));
    }

    const { began, changes } = compare(board, taken(outline, last), cache, settings);
    noteTimestamps(board, cache);
    await state.record([began]);
    return outcome(verdict, outline, await delivery.finish(name, changes));
  }

  /** Once in a run, as part of one feed's poll. Gives how many rows it removed. */
  async removeUnfollowed(feed: Feed, followed: Feed[], nowMs: number): Promise<number> {
    if (this.#hasRemovedUnfollowed) return 0;
    const { removed } = await this.delivery.finish(
      feed.name,
      unfollowedRows(followed, nowMs, this.state.cache),
    );
    this.#hasRemovedUnfollowed = true;
    return removed;
  }

  /** An empty board settles an unfinished one only once nothing is left of it. */
  async #expire(feed: string, nowMs: number): Promise<Tally> {
    const { cache } = this.state;
    const removals = expiredRows(feed, nowMs, cache, this.settings);
    if (!cache.unfinished.has(feed) || removals.length === cache.ofFeed(feed).length)
      return this.delivery.finish(feed, removals);
    await this.delivery.send(feed, removals);
    throw stillUnsent('an empty board');
  }
}

function outcome(verdict: Verdict, { clockMs, fetched, skipped }: Outline, sent?: Tally): Outcome {
  return { verdict, clockMs, fetched, skipped, published: 0, removed: 0, ...sent };
}

function stillUnsent(board: string): DeliveryError {
  return new DeliveryError(`Changes are still unsent or in doubt, and ${board} cannot settle them`);
}
