// Only speed depends on this file. Rows outlive several boards, and as strings they would keep the garbage
// collector busier than any work of ours. So their bytes lie in pages of our own, whose slots are used again.

import { type Span, spanOf } from '../tfl/json-bytes.ts';

const PAGE_BYTES = 2 ** 20;

/** A row's bytes. They are `outside` until the store copies them in, and then `loose` unless they are `kept`. */
export interface StoredSpan extends Span {
  storage: 'outside' | 'loose' | 'kept';
}

type Slot = Omit<Span, 'end'>;

export class RowStore {
  /** By their size, the slots that are free. */
  readonly #free = new Map<number, Slot[]>();
  readonly #loosened: StoredSpan[] = [];
  /** What is left of the newest page. */
  #unused = spanOf(Buffer.alloc(0));

  /** Copies a row in, so that the chunk that it came in can go. It lasts until the next `sweep`. */
  lend(row: StoredSpan): void {
    this.#copyIn(row);
    this.release(row);
  }

  keep(row: StoredSpan): void {
    if (row.storage === 'outside') this.#copyIn(row);
    row.storage = 'kept';
  }

  release(row: StoredSpan): void {
    row.storage = 'loose';
    this.#loosened.push(row);
  }

  /** Frees the slots of the rows that are not kept. Such a row is then empty, and never shows another's bytes. */
  sweep(): void {
    for (const row of this.#loosened.splice(0)) {
      if (row.storage !== 'loose') continue;
      this.#freeSlots(slotBytes(row)).push({ buffer: row.buffer, view: row.view, start: row.start });
      row.end = row.start;
      row.storage = 'outside';
    }
  }

  #copyIn(row: StoredSpan): void {
    const sizeBytes = slotBytes(row);
    const { buffer, view, start } = this.#freeSlots(sizeBytes).pop() ?? this.#newSlot(sizeBytes);
    row.end = start + row.buffer.copy(buffer, start, row.start, row.end);
    row.start = start;
    row.buffer = buffer;
    row.view = view;
  }

  #newSlot(sizeBytes: number): Slot {
    if (this.#unused.end - this.#unused.start < sizeBytes)
      this.#unused = spanOf(Buffer.allocUnsafe(Math.max(PAGE_BYTES, sizeBytes)));
    const { buffer, view, start } = this.#unused;
    this.#unused.start += sizeBytes;
    return { buffer, view, start };
  }

  #freeSlots(sizeBytes: number): Slot[] {
    if (!this.#free.has(sizeBytes)) this.#free.set(sizeBytes, []);
    return this.#free.get(sizeBytes) as Slot[];
  }
}

/** Rounds up by an eighth at most, so that there are few sizes and a freed slot soon fits another row. */
function slotBytes({ start, end }: Span): number {
  const step = 1 << Math.max(28 - Math.clz32(end - start), 0);
  return Math.ceil((end - start) / step) * step;
}
