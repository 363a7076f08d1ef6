import pLimit from 'p-limit';
import type { Change } from '../../log/index.ts';
import type { Clock } from '../clock.ts';
import { notFound } from '../errors.ts';
import type { Events } from '../events.ts';
import { HOUR_MS } from '../limits.ts';
import type { CatalogLedger, CatalogTables } from '../stored.ts';
import { isActive, type Stream, type WorkRequest } from './resources.ts';

const HISTORY_MS = 90 * 24 * HOUR_MS;
const MAX_WORK_REQUESTS = 10_000;
export const RETRY_TOKEN_MS = 24 * HOUR_MS;

/** The changes of one operation, which are stored all together or not at all. */
export class Draft {
  readonly changes: Change<CatalogTables>[] = [];

  set<T extends keyof CatalogTables>(table: T, key: string, value: CatalogTables[T] | undefined): void {
    this.changes.push({ table, key, value } as Change<CatalogTables>);
  }
}

/** Where a stream's messages are kept. */
export interface StreamStorage {
  open(stream: Stream): Promise<void>;
  discard(stream: Stream): Promise<void>;
}

/** The stored resources, and the one way to change them. */
export class Catalog {
  readonly #inTurn = pLimit(1);
  /** Active streams, by pool and then by name. */
  readonly #streamsByPool = new Map<string, Map<string, Stream>>();

  constructor(
    private readonly ledger: CatalogLedger,
    private readonly storage: StreamStorage,
    private readonly clock: Clock,
    private readonly events: Events,
  ) {
    for (const stream of this.table('streams').values()) if (isActive(stream)) this.#index(stream);
  }

  table<T extends keyof CatalogTables>(name: T): ReadonlyMap<string, CatalogTables[T]> {
    return this.ledger.table(name);
  }

  streamsIn(poolId: string): ReadonlyMap<string, Stream> {
    return this.#streamsByPool.get(poolId) ?? new Map();
  }

  /** Harness topics too. */
  activeStreams(): Stream[] {
    return [...this.#streamsByPool.values()].flatMap((streams) => [...streams.values()]);
  }

  workRequest(id: string): WorkRequest {
    const workRequest = this.table('workRequests').get(id);
    if (!workRequest) throw notFound(`There is no work request ${id}.`);
    return workRequest;
  }

  /** Plans run one at a time, so what a plan checks is still true when its draft is stored. */
  change<T>(plan: (draft: Draft) => T): Promise<T> {
    return this.#inTurn(async () => {
      const draft = new Draft();
      const result = plan(draft);
      if (draft.changes.length > 0) await this.#store(draft.changes);
      return result;
    });
  }

  /** Finishes the deletions that a crash or a failing disk cut short. */
  finishDiscards(): Promise<void> {
    return this.#inTurn(async () => {
      for (const stream of [...this.table('discards').values()]) await this.#discard(stream);
    });
  }

  /** Forgets deleted resources, work requests and retry tokens once OCI would have. */
  forgetHistory(): Promise<void> {
    return this.change((draft) => {
      const nowMs = this.clock.now();
      for (const kind of ['pools', 'streams', 'harnesses'] as const) {
        for (const { id, deletedAtMs = nowMs } of this.table(kind).values()) {
          if (nowMs - deletedAtMs >= HISTORY_MS) draft.set(kind, id, undefined);
        }
      }
      let surplus = this.table('workRequests').size - MAX_WORK_REQUESTS;
      for (const { id, finishedAtMs } of this.table('workRequests').values()) {
        if (surplus-- > 0 || nowMs - finishedAtMs >= HISTORY_MS) draft.set('workRequests', id, undefined);
      }
      for (const [token, { usedAtMs }] of this.table('retryTokens')) {
        if (nowMs - usedAtMs >= RETRY_TOKEN_MS) draft.set('retryTokens', token, undefined);
      }
    });
  }

  async #store(changes: Change<CatalogTables>[]): Promise<void> {
    const active = (stream?: Stream) => (stream && isActive(stream) ? stream : undefined);
    const steps = changes
      .filter((change) => change.table === 'streams')
      .map(({ key, value }) => ({ before: active(this.table('streams').get(key)), after: active(value) }));
    const created = steps.flatMap(({ before, after }) => (after && !before ? [after] : []));
    const removed = steps.flatMap(({ before, after }) => (before && !after ? [before] : []));

    for (const stream of removed) changes.push({ table: 'discards', key: stream.uuid, value: stream });

    try {
      // A stream must be able to take messages from the moment it can be seen.
      for (const stream of created) await this.storage.open(stream);
      await this.ledger.write(changes);
    } catch (error) {
      await Promise.allSettled(created.map((stream) => this.storage.discard(stream)));
      throw error;
    }

    for (const { before, after } of steps) {
      if (before) this.#streamsByPool.get(before.poolId)?.delete(before.name);
      if (after) this.#index(after);
      if (before && after && (before.name !== after.name || before.poolId !== after.poolId)) {
        this.events.emit('stream-moved', before, after);
      }
    }
    for (const stream of removed) this.events.emit('stream-removed', stream);
    // The streams are already gone for clients. If their files will not go now, upkeep tries again and says so.
    await Promise.allSettled(removed.map((stream) => this.#discard(stream)));
  }

  async #discard(stream: Stream): Promise<void> {
    await this.storage.discard(stream);
    await this.ledger.write([{ table: 'discards', key: stream.uuid, value: undefined }]);
  }

  #index(stream: Stream): void {
    const streams = this.#streamsByPool.get(stream.poolId) ?? new Map<string, Stream>();
    this.#streamsByPool.set(stream.poolId, streams.set(stream.name, stream));
  }
}
