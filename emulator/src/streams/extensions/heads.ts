import { type Change, decodeBatch, type LogRecord } from '../../log/index.ts';
import type { Stream } from '../catalog/resources.ts';
import type { Clock } from '../clock.ts';
import { notFound, StreamingError } from '../errors.ts';
import type { Events } from '../events.ts';
import { KeyedQueue } from '../keyed-queue.ts';
import { MIB } from '../limits.ts';
import { type Partition, payloadBytes } from '../messages/partition.ts';
import type { Partitions } from '../messages/partitions.ts';
import type { ExtensionLedger, ExtensionTables, HeadRow } from '../stored.ts';

const ROWS_PER_WRITE = 10_000;
const PAGE_BYTES = 10 * MIB;

export type Head =
  | { key: Buffer; message: LogRecord & { partition: number } }
  | { key: Buffer; message: null; emptySinceMs: number };

/**
 * The latest message of each key. Heads are worked out from the log, behind the writes and before each
 * look-up, so a put pays nothing for them and a crash cannot put them out of step.
 */
export class Heads {
  readonly #queue = new KeyedQueue();
  /** Each stream's keys in order, kept for paging until one comes or goes. */
  readonly #sortedKeys = new Map<string, string[]>();
  /** When each stream's heads were last checked for expired messages. */
  readonly #checkedAtMs = new Map<string, number>();

  constructor(
    private readonly ledger: ExtensionLedger,
    private readonly partitions: Partitions,
    private readonly clock: Clock,
    events: Events,
  ) {
    events.on('stream-removed', ({ uuid }) => {
      this.#sortedKeys.delete(uuid);
      this.#checkedAtMs.delete(uuid);
    });
  }

  async get(stream: Stream, key: Buffer): Promise<Head> {
    await this.#prepare(stream);
    const head = await this.#headOf(stream, key.toString('hex'));
    if (!head) throw notFound(`${stream.name} has no head for that key.`);
    return head;
  }

  /** In the order of the keys' bytes. `nextPage` is the `page` of the next call. */
  async list(
    stream: Stream,
    { limit, page }: { limit: number; page?: string },
  ): Promise<{ heads: Head[]; nextPage?: string }> {
    await this.#prepare(stream);
    const keys = this.#sortedKeys.get(stream.uuid) ?? [...this.#rows(stream).keys()].sort();
    this.#sortedKeys.set(stream.uuid, keys);
    const heads: Head[] = [];
    let at = firstIndexFrom(keys, page ?? '');
    for (let sizeBytes = 0; at < keys.length && heads.length < limit && sizeBytes < PAGE_BYTES; at++) {
      const head = await this.#headOf(stream, keys[at] ?? '');
      if (head) heads.push(head);
      if (head?.message) sizeBytes += payloadBytes(head.message);
    }
    return { heads, nextPage: keys[at] };
  }

  /** Takes in new messages. It runs before retention, so that an expired message leaves an empty head. */
  catchUp(stream: Stream): Promise<void> {
    return this.#queue.run(stream.uuid, async () => {
      if (stream.settings.emptyHeadSec === null) return this.#forgetAll(stream);
      for (const partition of this.partitions.of(stream)) await this.#index(stream, partition);
    });
  }

  /** Stores which heads have been emptied by retention, and drops those that have idled for long enough. */
  dropIdle(stream: Stream): Promise<void> {
    return this.#queue.run(stream.uuid, async () => {
      const rows = new Map<string, HeadRow | undefined>();
      for (const [key, row] of this.#rows(stream)) {
        const current = this.#asOfNow(stream, row);
        if (current !== row) rows.set(key, current);
      }
      if (rows.size > 0) await this.#store(stream, rows);
      this.#checkedAtMs.set(stream.uuid, this.clock.now());
    });
  }

  async #prepare(stream: Stream): Promise<void> {
    if (stream.settings.emptyHeadSec === null) {
      throw new StreamingError('invalid', `${stream.name} keeps no heads: set its empty_compaction_head_ttl`);
    }
    await this.catchUp(stream);
    for (const partition of this.partitions.of(stream)) await partition.applyRetention();
  }

  async #headOf(stream: Stream, hexKey: string): Promise<Head | undefined> {
    const stored = this.#rows(stream).get(hexKey);
    const row = stored && this.#asOfNow(stream, stored);
    if (!row) return undefined;
    const key = Buffer.from(hexKey, 'hex');
    if (row.emptySinceMs !== undefined) return { key, message: null, emptySinceMs: row.emptySinceMs };
    const record = await this.partitions.get(stream, row.partition).recordAt(row.offset);
    if (!record) return { key, message: null, emptySinceMs: this.clock.now() };
    return { key, message: { ...record, partition: row.partition } };
  }

  /** The row, emptied if its message has expired; nothing if it has been empty for too long. */
  #asOfNow(stream: Stream, row: HeadRow): HeadRow | undefined {
    const { retentionSec, emptyHeadSec } = stream.settings;
    const nowMs = this.clock.now();
    if (row.emptySinceMs !== undefined)
      return nowMs - row.emptySinceMs < (emptyHeadSec ?? 0) * 1000 ? row : undefined;
    if (row.offset >= this.partitions.get(stream, row.partition).log.startOffset) return row;
    // It went when it was due, unless a slow group or an earlier setting kept it until after the last check.
    const dueMs = Math.max(row.appendedAtMs + retentionSec * 1000, this.#checkedAtMs.get(stream.uuid) ?? 0);
    return this.#asOfNow(stream, { ...row, emptySinceMs: Math.min(dueMs, nowMs) });
  }

  async #index(stream: Stream, partition: Partition): Promise<void> {
    const table = `indexed/${stream.uuid}` as const;
    const key = String(partition.index);
    const rows = new Map<string, HeadRow>();
    const fromOffset = this.ledger.table(table).get(key) ?? 0;
    let nextOffset = fromOffset;
    for await (const { bytes, appendedAtMs, lastOffset } of partition.scan(fromOffset)) {
      for (const { key, value, offset } of decodeBatch(bytes)) {
        if (!key) continue;
        const hexKey = key.toString('hex');
        // Clients' partitioners differ, so one key can be in two partitions. The later write wins.
        const rival = this.#rows(stream).get(hexKey);
        if (rival && rival.partition !== partition.index && rival.appendedAtMs > appendedAtMs) continue;
        rows.set(hexKey, {
          partition: partition.index,
          offset,
          appendedAtMs,
          emptySinceMs: value ? undefined : appendedAtMs,
        });
      }
      nextOffset = lastOffset + 1;
      if (rows.size < ROWS_PER_WRITE) continue;
      await this.#store(stream, rows, [{ table, key, value: nextOffset }]);
      rows.clear();
    }
    if (nextOffset > fromOffset) await this.#store(stream, rows, [{ table, key, value: nextOffset }]);
  }

  async #forgetAll(stream: Stream): Promise<void> {
    const table = `indexed/${stream.uuid}` as const;
    const positions = [...this.ledger.table(table).keys()].map((key) => ({ table, key, value: undefined }));
    if (positions.length === 0) return;
    await this.#store(
      stream,
      new Map([...this.#rows(stream).keys()].map((key) => [key, undefined])),
      positions,
    );
  }

  async #store(
    stream: Stream,
    rows: Map<string, HeadRow | undefined>,
    also: Change<ExtensionTables>[] = [],
  ): Promise<void> {
    const table = `heads/${stream.uuid}` as const;
    const changes = [...rows].map(([key, value]) => ({ table, key, value }));
    const keysChange = changes.some(({ key, value }) => !value || !this.#rows(stream).has(key));
    await this.ledger.write([...changes, ...also]);
    if (keysChange) this.#sortedKeys.delete(stream.uuid);
  }

  #rows(stream: Stream): ReadonlyMap<string, HeadRow> {
    return this.ledger.table(`heads/${stream.uuid}`);
  }
}

function firstIndexFrom(sortedKeys: string[], key: string): number {
  let [low, high] = [0, sortedKeys.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sortedKeys[middle] ?? '') < key) low = middle + 1;
    else high = middle;
  }
  return low;
}
