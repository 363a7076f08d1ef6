import { instantMs, isRemoval, type Prediction } from '@headway/common';
import { currentAtMs } from '../data-age.ts';
import type { StreamMessage } from '../stream-message.ts';
import { type Row, rowOf } from './row.ts';
import type { StopSearch } from './search.ts';
import { type Stop, stopsOf } from './stops.ts';

const STOP_ID_FIELD = Buffer.from('"naptanId":');
const QUOTE = 0x22;
/** A few stops that were not asked for are kept too, to tell how many buses the feed has for each. */
const SAMPLED_STOPS = 30;

/** The stream, folded into the rows that it predicts. With a search, other stops' messages are not even parsed. */
export class Predictions {
  /** Every stop's name, by its id. */
  readonly stopNames = new Map<string, string>();
  /** Whether the newest row is the simulator's. */
  isSimulated = false;
  private readonly rows = new Map<string, Row[]>();
  private readonly ignoredStops = new Set<string>();
  /** The clock of each partition's latest message. Not the highest ever seen, so an absurd one is soon forgotten. */
  private readonly clocksMs = new Map<number, number>();

  constructor(private readonly search?: StopSearch) {}

  add(batch: Pick<StreamMessage, 'partition' | 'value'>[]): void {
    for (const [at, { partition, value }] of batch.entries()) {
      // The last of a partition is read for its clock.
      const isLast = batch[at + 1]?.partition !== partition;
      if (!value || (!isLast && this.isIgnored(value))) continue;
      const record = parseRecord(value);
      if (!record) continue;
      this.fold(record);
      const clockMs = currentAtMs(record);
      if (clockMs !== undefined) this.clocksMs.set(partition, clockMs);
    }
  }

  /** TfL's time of the newest change. */
  get updatedMs(): number | undefined {
    return this.clocksMs.size > 0 ? Math.max(...this.clocksMs.values()) : undefined;
  }

  /** Covers the removals that never come. */
  dropExpired(nowMs: number): void {
    for (const [key, rows] of this.rows) {
      const live = rows.filter(({ expiresAtMs }) => expiresAtMs >= nowMs);
      if (live.length === 0) this.rows.delete(key);
      else if (live.length < rows.length) this.rows.set(key, live);
    }
  }

  stops(): Stop[] {
    return stopsOf([...this.rows.values()].flat());
  }

  private isIgnored(value: Buffer): boolean {
    if (this.ignoredStops.size === 0) return false;
    const field = value.indexOf(STOP_ID_FIELD);
    if (field < 0) return false;
    const start = value.indexOf(QUOTE, field + STOP_ID_FIELD.length) + 1;
    return this.ignoredStops.has(value.toString('latin1', start, value.indexOf(QUOTE, start)));
  }

  private fold(record: Prediction): void {
    const { predictionKey, id, vehicleId, naptanId, lineId } = record;
    const hasKey = typeof predictionKey === 'string';
    const key = hasKey ? predictionKey : JSON.stringify([id, vehicleId, naptanId, lineId]);
    const row = isRemoval(record) ? undefined : rowOf(record);
    if (row) this.learn(row);
    if (!row || this.ignoredStops.has(row.stopId)) this.rows.delete(key);
    else this.rows.set(key, hasKey ? [row] : newestOf(this.rows.get(key) ?? [], row));
  }

  private learn({ stopId: id, stopName: name, isSimulated }: Row): void {
    this.isSimulated = isSimulated;
    // A record without a name says nothing of what its stop matches.
    if (this.stopNames.has(id) || name === id) return;
    this.stopNames.set(id, name);
    const isSampled = this.stopNames.size <= SAMPLED_STOPS;
    if (this.search && !isSampled && !this.search.matches({ id, name })) this.ignoredStops.add(id);
  }
}

/**
 * The Python script sends no key and no removals, but every row of each fresh board. So a board's rows with one
 * id and vehicle stand together, as all of a DLR station's do, until a later board replaces them.
 */
function newestOf(rows: Row[], row: Row): Row[] {
  if (rows.some(({ madeMs }) => madeMs > row.madeMs)) return rows;
  const isRepeat = (other: Row) => other.dueMs === row.dueMs && other.platform === row.platform;
  return [...rows.filter((other) => other.madeMs === row.madeMs && !isRepeat(other)), row];
}

/** Anything else that was written to the topic gives `undefined`. */
function parseRecord(value: Buffer): Prediction | undefined {
  try {
    const record = JSON.parse(value.toString());
    const isPrediction = typeof record.predictionKey === 'string' || instantMs(record.expectedArrival);
    return isPrediction ? record : undefined;
  } catch {
    return undefined;
  }
}
