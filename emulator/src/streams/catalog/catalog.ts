import pLimit from 'p-limit';
import type { Change } from '../../log/index.ts';
import type { Clock } from '../clock.ts';
import { notFound } from '../errors.ts';
import type { Events } from '../events.ts';
import { HOUR_MS } from '../limits.ts';
import type { CatalogLedger, CatalogTables } from '../stored.ts';
import type { Creations } from './creations.ts';
import { Lookup } from './lookup.ts';
import {
  isActive,
  isStream,
  RESOURCE_KINDS,
  type Resource,
  type Stream,
  type WorkRequest,
} from './resources.ts';

const HISTORY_MS = 90 * 24 * HOUR_MS;
const MAX_DELETED_OF_A_KIND = 1000;
const MAX_WORK_REQUESTS = 10_000;
const MAX_RETRY_TOKENS = 10_000;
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
  readonly lookup = new Lookup();

  constructor(
    private readonly ledger: CatalogLedger,
    private readonly storage: StreamStorage,
    private readonly clock: Clock,
    private readonly events: Events,
    readonly creations: Creations,
  ) {
    for (const kind of RESOURCE_KINDS) {
      const inOrder = [...this.table(kind).values()].sort(
        (a, b) => (a.deletedAtMs ?? 0) - (b.deletedAtMs ?? 0),
      );
      for (const resource of inOrder) this.lookup.replace(kind, undefined, resource);
    }
  }

  table<T extends keyof CatalogTables>(name: T): ReadonlyMap<string, CatalogTables[T]> {
    return this.ledger.table(name);
  }

  streamsIn(poolId: string): ReadonlyMap<string, Stream> {
    return this.lookup.ownedBy('streams', poolId);
  }

  /** Harness topics too. */
  activeStreams(): Stream[] {
    return [...this.lookup.streamsByUuid.values()];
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

  /** Forgets deleted resources, work requests and retry tokens once OCI would have, or there are too many. */
  forgetHistory(): Promise<void> {
    return this.change((draft) => {
      const nowMs = this.clock.now();
      const forget = <Row>(
        table: keyof CatalogTables,
        oldestFirst: ReadonlyMap<string, Row>,
        maxRows: number,
        dueAtMs: (row: Row) => number,
      ) => {
        let surplus = oldestFirst.size - maxRows;
        for (const [key, row] of oldestFirst) {
          if (surplus-- <= 0 && nowMs < dueAtMs(row)) break;
          draft.set(table, key, undefined);
        }
      };
      for (const kind of RESOURCE_KINDS) {
        const deleted = this.lookup.deleted(kind);
        forget(kind, deleted, MAX_DELETED_OF_A_KIND, ({ deletedAtMs = nowMs }) => deletedAtMs + HISTORY_MS);
      }
      forget(
        'workRequests',
        this.table('workRequests'),
        MAX_WORK_REQUESTS,
        (row) => row.finishedAtMs + HISTORY_MS,
      );
      forget(
        'retryTokens',
        this.table('retryTokens'),
        MAX_RETRY_TOKENS,
        (row) => row.usedAtMs + RETRY_TOKEN_MS,
      );
    });
  }

  /** Each resource that the changes touch, as it is now and as they leave it. */
  #revisionsIn(changes: Change<CatalogTables>[]) {
    return RESOURCE_KINDS.flatMap((kind) => {
      const latest = new Map(
        changes.filter(({ table }) => table === kind).map(({ key, value }) => [key, value]),
      );
      return [...latest].map(([id, after]) => ({
        kind,
        id,
        before: this.table(kind).get(id),
        after: after as Resource | undefined,
      }));
    });
  }

  async #store(changes: Change<CatalogTables>[]): Promise<void> {
    const revisions = this.#revisionsIn(changes);
    const active = (resource?: Resource) =>
      resource && isStream(resource) && isActive(resource) ? resource : undefined;
    const steps = revisions.map(({ before, after }) => ({ before: active(before), after: active(after) }));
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

    for (const { kind, id, before, after } of revisions) {
      this.lookup.replace(kind, before, after);
      if (!after) this.creations.forget(id);
    }
    for (const { before, after } of steps) {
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
}
