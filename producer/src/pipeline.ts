import type { Settings } from '@headway/common';
import { compare } from './changes/compare.ts';
import { Freshness, type Verdict } from './changes/freshness.ts';
import { deliver } from './publish/deliver.ts';
import type { Publisher } from './publish/publisher.ts';
import type { State } from './state/state.ts';
import type { Board } from './tfl/client.ts';
import type { Watch } from './watch/watch.ts';

export interface Outcome {
  verdict: Verdict;
  published: number;
  removed: number;
  /** Only for a fresh board: the keys that it lacks, but that stay for one board more. */
  graceKeys?: string[];
}

/** Takes each board to the stream: is it fresh, what has changed, send that. */
export class Pipeline {
  readonly #freshness = new Freshness();
  /** How many of the last fresh board's messages have not been acknowledged. */
  unconfirmed = 0;

  constructor(
    private readonly settings: Settings,
    private readonly publisher: Publisher,
    private readonly state: State,
    private readonly watch: Pick<Watch, 'delivered'>,
  ) {}

  async publish(board: Board, nowMs: number, deadline: AbortSignal): Promise<Outcome> {
    const { publisher, state } = this;
    const { cache } = state;
    await state.setAsideIfAhead(await publisher.open(deadline));

    cache.nowMs = nowMs;
    const verdict = this.#freshness.judge(board, cache);
    const { url, clockMs } = board;
    if (clockMs === undefined || verdict === 'repeated' || verdict === 'older') {
      return { verdict, published: 0, removed: 0 };
    }

    const { upserts, removals, missing } = compare(board.rows(), clockMs, cache, this.settings);
    // Removals go first, so that keys in doubt cannot pile up while a broker refuses every batch.
    const changes = [...removals, ...upserts];
    this.unconfirmed = changes.length;

    const previousPolledAtMs = cache.lastBoard?.polledAtMs ?? nowMs;
    await state.record({ began: { url, clockMs, polledAtMs: nowMs, previousPolledAtMs, missing } });
    for await (const landed of deliver(changes, publisher, state, deadline)) {
      this.unconfirmed -= landed.length;
      this.watch.delivered(landed, changes.length - this.unconfirmed, changes.length);
    }
    await state.record({ finished: true });

    const graceKeys = missing.map(([key]) => key).filter((key) => cache.values.has(key));
    return { verdict, published: upserts.length, removed: removals.length, graceKeys };
  }
}
