import { instantMs, isExpired, isRemoval, type Prediction } from '@headway/common';

const IDENTITY_FIELDS = ['id', 'vehicleId', 'naptanId', 'lineId', 'direction', 'platformName', 'tripId'];
/** Fields that differ between a row and its latest message although the prediction is the same. */
const PASSING_FIELDS = new Set(
  '$type timestamp timeToStation timing modified created lastUpdated predictionKey'.split(' '),
);

interface Held {
  row: Prediction;
  inGrace: boolean;
}

/** One feed's rows, and the times of its last fresh board. */
interface FeedBoard {
  held: Map<string, Held>;
  clockMs: number;
  newestMs: number;
  polledAtMs: number;
}

interface Poll {
  feed?: string;
  polledAtMs?: number;
  verdict?: string;
}

interface Difference {
  changed: Prediction[];
  removed: Prediction[];
}

/** How a folded stream differs from the expected board. */
export interface Mismatch {
  /** On the board, but not in the fold, or there with other values. */
  missing: Prediction[];
  /** In the fold, but not on the board. */
  extra: Prediction[];
}

/**
 * What the stream must fold to, worked out from the polled boards alone. It shares no code with the
 * producer's dedupe, so that one mistake cannot be made on both sides of the check.
 */
export class ExpectedBoard {
  readonly #feeds = new Map<string, FeedBoard>();

  get size(): number {
    return this.#all().length;
  }

  /** Rows that were missing from the last fresh board, and go if the next one lacks them too. */
  get inGrace(): number {
    return this.#all().filter((held) => held.inGrace).length;
  }

  /** Takes a feed's next polled board, and gives the fewest changes that describe it. */
  apply(rows: readonly Prediction[], { feed = '', polledAtMs = 0, verdict }: Poll = {}): Difference {
    const last: FeedBoard = this.#feeds.get(feed) ?? {
      held: new Map(),
      clockMs: -Infinity,
      newestMs: 0,
      polledAtMs,
    };
    const instants = rows.flatMap((row) => instantMs(row.timestamp) ?? []).sort((a, b) => a - b);
    const [clockMs, newestMs = 0] = [instants[(instants.length - 1) >> 1], instants.at(-1)];
    if (clockMs === undefined) return expire(last.held, last.clockMs + polledAtMs - last.polledAtMs);

    const held = numbered(rows.filter((row) => !isRemoval(row)));
    const isLater = (clockMs - last.clockMs || newestMs - last.newestMs) > 0;
    // When to give up on a feed's clock is the producer's judgement, which the boards cannot confirm.
    if (!isLater && verdict !== 'reset') return takeNewer(held, last, clockMs);
    this.#feeds.set(feed, { held, clockMs, newestMs, polledAtMs });
    const changed = [...held]
      .filter(([key, { row }]) => differs(row, last.held.get(key)))
      .map(([, { row }]) => row);

    // A row whose identity is still on the board is a loop's surplus call, or was removed by TfL itself.
    const mentioned = new Set(rows.map(identityOf));
    const removed: Prediction[] = [];
    for (const [key, { row, inGrace }] of last.held) {
      if (held.has(key)) continue;
      if (inGrace || isExpired(row, clockMs) || mentioned.has(identityOf(row))) removed.push(row);
      else held.set(key, { row, inGrace: true });
    }
    return { changed, removed };
  }

  compare(folded: Iterable<Prediction>): Mismatch {
    const unmatched = new Map<string, Prediction[]>();
    for (const { row } of this.#all()) {
      const meaning = meaningOf(row);
      unmatched.get(meaning)?.push(row) ?? unmatched.set(meaning, [row]);
    }
    const extra = [...folded].filter((message) => !unmatched.get(meaningOf(message))?.pop());
    return { missing: [...unmatched.values()].flat(), extra };
  }

  #all(): Held[] {
    return [...this.#feeds.values()].flatMap(({ held }) => [...held.values()]);
  }
}

function expire(held: Map<string, Held>, nowMs: number): Difference {
  const expired = [...held].filter(([, { row }]) => isExpired(row, nowMs));
  for (const [key] of expired) held.delete(key);
  return { changed: [], removed: expired.map(([, { row }]) => row) };
}

/** From a board that is not fresh, only the rows that are newer than those held. */
function takeNewer(board: Map<string, Held>, last: FeedBoard, clockMs: number): Difference {
  const changed: Prediction[] = [];
  for (const [key, { row }] of board) {
    const held = last.held.get(key);
    const heldMs = instantMs(held?.row.timestamp) ?? last.clockMs;
    const floorMs = clockMs === last.clockMs ? heldMs : Math.max(heldMs, last.clockMs);
    if ((instantMs(row.timestamp) ?? floorMs) <= floorMs) continue;
    if (differs(row, held)) changed.push(row);
    last.held.set(key, { row, inGrace: false });
  }
  return { changed, removed: [] };
}

function differs(row: Prediction, held: Held | undefined): boolean {
  return !held || meaningOf(row) !== meaningOf(held.row);
}

/** A bus on a loop route calls at a stop more than once, so the key counts the calls. */
function numbered(rows: Prediction[]): Map<string, Held> {
  const timed = rows.map((row) => ({
    row,
    arrivalMs: instantMs(row.expectedArrival) ?? Number.MAX_SAFE_INTEGER,
  }));
  const calls = new Map<string, number>();
  const held = new Map<string, Held>();
  for (const { row } of timed.sort((a, b) => a.arrivalMs - b.arrivalMs)) {
    const identity = identityOf(row);
    const call = (calls.get(identity) ?? 0) + 1;
    calls.set(identity, call);
    held.set(`${identity}${call}`, { row, inGrace: false });
  }
  return held;
}

function identityOf(row: Prediction): string {
  return JSON.stringify(IDENTITY_FIELDS.map((field) => row[field] ?? ''));
}

function meaningOf(row: Prediction): string {
  const fields = Object.keys(row).filter((field) => !PASSING_FIELDS.has(field));
  return JSON.stringify(fields.sort().map((field) => [field, row[field]]));
}
