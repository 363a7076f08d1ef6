import type { Batch } from '../batches/header.ts';
import { type Append, isFull, Layout } from './append.ts';
import type { Entry } from './envelope.ts';
import type { Segment } from './segment.ts';
import type { SegmentList } from './segment-list.ts';

/** From this size a write takes long enough to be worth overlapping with a sync. */
const LARGE_WRITE_BYTES = 256 * 1024;
/** Larger writes would gain nothing, and leave too little waiting to overlap with. */
const MAX_WRITE_BYTES = 4 * 1024 * 1024;

/**
 * Writes at the end of a log, and syncs. While a large write syncs, the next one is written behind it, so at most
 * two are unsynced. If the first fails, so does the second. Calls must take turns.
 */
export class Appender {
  #syncing: { layout: Layout; synced: Promise<void> } | undefined;

  constructor(
    private readonly segments: SegmentList,
    private readonly onSynced: (entries: Entry[]) => void,
  ) {}

  /** Takes one or more of the first appends. The first offset of each is settled once it is synced. */
  async write(appends: Append[]): Promise<(number | Promise<number>)[]> {
    const first = appends[0] as Append;
    if (this.#syncing && isFull(this.#syncing.layout.summary, first)) await this.settled();
    const earlier = this.#syncing;
    const last = this.segments.all.at(-1);
    const segment = last && (earlier || !isFull(last.summary, first)) ? last : await this.segments.roll();

    const layout = this.#layoutOf(segment, earlier?.layout);
    const firstOffsets: number[] = [];
    for (const append of appends) {
      if (layout.sizeBytes >= MAX_WRITE_BYTES || isFull(layout.summary, append)) break;
      firstOffsets.push(layout.add(append));
    }
    await segment.orCut(() => segment.write(...layout.takeBuffers()).finally(() => earlier?.synced));

    const synced = this.#sync(segment, layout);
    if (layout.sizeBytes < LARGE_WRITE_BYTES) return synced.then(() => firstOffsets);
    return firstOffsets.map((offset) => synced.then(() => offset));
  }

  /** One append of any size, in a segment of its own. Only two of its batches are in memory at a time. */
  async writeSegment(batches: AsyncIterable<Batch>, appendedAtMs: number): Promise<number> {
    await this.settled();
    const segment = await this.segments.roll();
    const layout = this.#layoutOf(segment);
    const write = (batch: Batch, isUnfinished: boolean) => {
      layout.add({ batches: [batch], appendedAtMs }, isUnfinished);
      return segment.write(...layout.takeBuffers());
    };
    await segment.orCut(async () => {
      let held: Batch | undefined;
      for await (const batch of batches) {
        if (held) await write(held, true);
        held = batch;
      }
      if (!held) throw new RangeError('An append needs at least one batch');
      await write(held, false);
    });
    await this.#sync(segment, layout);
    return segment.summary.baseOffset;
  }

  /** Resolves when nothing is unsynced. */
  async settled(): Promise<void> {
    await this.#syncing?.synced.catch(() => {});
  }

  #layoutOf(segment: Segment, earlier?: Layout): Layout {
    const lastAppendedAtMs = earlier?.summary.lastAppendedAtMs ?? this.segments.newestAppendedAtMs;
    return new Layout({ ...(earlier ?? segment).summary, lastAppendedAtMs }, segment.summary.sizeBytes);
  }

  #sync(segment: Segment, layout: Layout): Promise<void> {
    const sync = async () => {
      try {
        await segment.orCut(() => segment.sync());
        this.segments.use(segment);
        for (const entry of layout.entries) segment.admit(entry);
        this.onSynced(layout.entries);
      } finally {
        this.#syncing = undefined;
      }
    };
    this.#syncing = { layout, synced: sync() };
    return this.#syncing.synced;
  }
}
