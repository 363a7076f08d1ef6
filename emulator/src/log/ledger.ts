import { setImmediate } from 'node:timers/promises';
import { decodeBatch } from './batches/decode.ts';
import { encodeBatch } from './batches/encode.ts';
import type { Batch } from './batches/header.ts';
import type { Place } from './disk/disk.ts';
import { DamageError, messageOf, StorageError } from './errors.ts';
import { GroupCommit } from './group-commit.ts';
import { Log } from './log.ts';

/** Sets a key, or deletes it if the value is `undefined`. */
export type Change<Tables> = {
  [Name in keyof Tables]: { table: Name; key: string; value: Tables[Name] | undefined };
}[keyof Tables];

/** A change as it is stored. A record's value is a JSON array of them. */
type Row = [table: string, key: string, value?: unknown];

/** The key of a snapshot's first record, which empties every table. */
const SNAPSHOT_KEY = Buffer.from('snapshot');
const ROWS_PER_SNAPSHOT_BATCH = 2000;
const MIN_BYTES_BETWEEN_SNAPSHOTS = 1024 * 1024;
const REPLAY_BYTES = 1024 * 1024;

/** Durable maps of JSON values: a log of changes, cut back by a snapshot whenever it has doubled. */
export class Ledger<Tables> {
  readonly #place: Place;
  readonly #log: Log;
  readonly #tables = new Map<string, Map<string, unknown>>();
  readonly #writes = new GroupCommit<string, void>((writes) => this.#commit(writes));
  #snapshotBytes = 0;
  #isClosed = false;

  static async open<Tables>(place: Place): Promise<Ledger<Tables>> {
    const ledger = new Ledger<Tables>(place, await Log.open(place));
    await ledger.#replay().catch(async (error) => {
      await ledger.close();
      throw error;
    });
    return ledger;
  }

  private constructor(place: Place, log: Log) {
    this.#place = place;
    this.#log = log;
  }

  /** A live view, in order of insertion. */
  table<Name extends keyof Tables>(name: Name): ReadonlyMap<string, Tables[Name]> {
    return this.#table(String(name)) as Map<string, Tables[Name]>;
  }

  /** The tables that hold a row. */
  tableNames(): string[] {
    return [...this.#tables].flatMap(([name, table]) => (table.size > 0 ? [name] : []));
  }

  /** Makes all of the changes or none, in call order. They show in the tables once they are synced. */
  async write(changes: Change<Tables>[]): Promise<void> {
    if (this.#isClosed) throw new StorageError(`${this.#place.path} has been closed`);
    if (changes.length === 0) return;
    const json = JSON.stringify(
      changes.map(({ table, key, value }) => (value === undefined ? [table, key] : [table, key, value])),
    );
    await this.#writes.add(json, json.length);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#writes.settled();
    await this.#log.close();
  }

  async #commit(writes: string[]): Promise<undefined[]> {
    if (this.#log.sizeBytes > 2 * this.#snapshotBytes + MIN_BYTES_BETWEEN_SNAPSHOTS) await this.#snapshot();
    const records = writes.map((json) => ({ key: null, value: Buffer.from(json) }));
    await this.#log.append([encodeBatch(records, 0)], { appendedAtMs: 0, maxSegmentOffsets: Infinity });
    // Parsed back, so that the tables hold exactly what a restart would find.
    return writes.map((json) => this.#apply(JSON.parse(json)));
  }

  /** The tables stand still meanwhile, because writes wait their turn. */
  async #snapshot(): Promise<void> {
    const batches: Batch[] = [];
    for (const rows of this.#rowsInChunks()) {
      const key = batches.length === 0 ? SNAPSHOT_KEY : null;
      batches.push(encodeBatch([{ key, value: Buffer.from(JSON.stringify(rows)) }], 0));
      await setImmediate();
    }
    try {
      // In a segment of its own, so that all the older files can go.
      const keepFromOffset = await this.#log.append(batches, { appendedAtMs: 0, maxSegmentOffsets: 1 });
      await this.#log.expire({ appendedUpToMs: 0, keepFromOffset });
    } catch (error) {
      this.#place.warn(`${messageOf(error)}. Nothing is lost, and the snapshot will be tried again later`);
    }
    this.#snapshotBytes = this.#log.sizeBytes;
  }

  *#rowsInChunks(): Generator<Row[]> {
    let rows: Row[] = [];
    for (const [name, table] of this.#tables) {
      for (const [key, value] of table) {
        if (rows.push([name, key, value]) < ROWS_PER_SNAPSHOT_BATCH) continue;
        yield rows;
        rows = [];
      }
    }
    yield rows;
  }

  async #replay(): Promise<void> {
    let isWhole = this.#log.startOffset === 0;
    let rowCount = 0;
    for (let offset = this.#log.startOffset; offset < this.#log.endOffset; ) {
      for (const { bytes, lastOffset } of await this.#log.read(offset, REPLAY_BYTES)) {
        for (const { key, value } of decodeBatch(bytes)) {
          if (key?.equals(SNAPSHOT_KEY)) {
            this.#tables.clear();
            isWhole = true;
          }
          const rows: Row[] = JSON.parse(String(value));
          this.#apply(rows);
          rowCount += rows.length;
        }
        offset = lastOffset + 1;
      }
    }
    if (!isWhole) throw new DamageError(this.#place.path, 'the file with its snapshot is missing');
    // An estimate of what a snapshot would take: the share of the stored rows that are still live.
    const liveCount = [...this.#tables.values()].reduce((sum, table) => sum + table.size, 0);
    this.#snapshotBytes = (this.#log.sizeBytes * liveCount) / Math.max(1, rowCount);
  }

  #apply(rows: Row[]): undefined {
    for (const [name, key, value] of rows) {
      if (value === undefined) this.#table(name).delete(key);
      else this.#table(name).set(key, value);
    }
  }

  #table(name: string): Map<string, unknown> {
    const table = this.#tables.get(name) ?? new Map<string, unknown>();
    this.#tables.set(name, table);
    return table;
  }
}
