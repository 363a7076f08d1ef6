import { setTimeout as sleep } from 'node:timers/promises';
import type { Reader, ReaderContext } from '../reader.ts';
import type { Place, StreamMessage } from '../stream-message.ts';
import { openRestStream } from './client.ts';
import { BUSY_PAUSE_MS, IDLE_PAUSE_MS } from './get-messages.ts';
import { PartitionReader } from './partition-reader.ts';

interface Turn {
  reader: PartitionReader;
  dueMs: number;
}

/** Reads every partition of a stream in turn, without a group. */
export class RestStreamReader implements Reader {
  private constructor(
    private readonly turns: Turn[],
    private readonly signal: AbortSignal,
  ) {}

  static async openAt(place: Place, context: ReaderContext): Promise<RestStreamReader> {
    const stream = openRestStream(context);
    const turns: Turn[] = [];
    let isReached = false;
    // The partitions are counted by trying them, because a policy for reading does not allow GetStream.
    for (;;) {
      const reader = await PartitionReader.open(stream, turns.length, context);
      if (!reader) break;
      if (await reader.seek(place)) isReached = true;
      turns.push({ reader, dueMs: 0 });
    }
    if (!isReached) throw new Error('That offset is past the end of the stream.');
    return new RestStreamReader(turns, context.signal);
  }

  get hasFallenBehind(): boolean {
    return this.turns.some(({ reader }) => reader.hasFallenBehind);
  }

  async read(limit: number): Promise<StreamMessage[]> {
    const turn = this.turns.reduce((soonest, each) => (each.dueMs < soonest.dueMs ? each : soonest));
    await sleep(Math.max(0, turn.dueMs - performance.now()), undefined, { signal: this.signal });
    const startMs = performance.now();
    const messages = await turn.reader.read(limit);
    turn.dueMs = startMs + (turn.reader.isCaughtUp ? IDLE_PAUSE_MS : BUSY_PAUSE_MS);
    return messages;
  }

  async isCaughtUp(): Promise<boolean> {
    return this.turns.every(({ reader }) => reader.isCaughtUp);
  }

  async close(): Promise<void> {}
}
