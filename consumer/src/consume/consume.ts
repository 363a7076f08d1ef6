import { joinGroup } from '../join-group.ts';
import type { GroupReader, ReaderContext } from '../reader.ts';
import { afterGrace, isStop, unlessAborted } from '../stopping.ts';
import type { StreamMessage, Via } from '../stream-message.ts';

const MEMBER_TIMEOUT_MS = 10_000;
const FIRST_BATCH_SIZE = 100;
const MAX_BATCH_SIZE = 5000;
const BATCH_DURATION_MS = 2000;
const LAST_WRITE_MS = 1000;

export interface ConsumeOptions extends ReaderContext {
  group: string;
  via?: Via;
  /** Ends after this many messages. */
  max?: number;
  /** Ends once this member has read all that its partitions hold. */
  untilIdle?: boolean;
  /** A message is committed only after this has returned. If it throws, so does `consume`. */
  write(message: StreamMessage): void | Promise<void>;
}

/** Reads in a group until told to stop, then commits what was written and leaves. Gives the number written. */
export async function consume(options: ConsumeOptions): Promise<number> {
  const { via = 'kafka', group, max = Number.POSITIVE_INFINITY, untilIdle, signal } = options;
  const output = { ...options, lastWrite: afterGrace(signal, LAST_WRITE_MS), writtenCount: 0 };
  let reader: GroupReader | undefined;
  try {
    reader = await joinGroup(via, { group, timeoutMs: MEMBER_TIMEOUT_MS }, options);
    let batchSize = FIRST_BATCH_SIZE;
    while (!signal.aborted && output.writtenCount < max) {
      const batch = await reader.read(Math.min(batchSize, max - output.writtenCount));
      if (batch.length === 0) {
        if (untilIdle && (await reader.standing()).isCaughtUp) break;
        continue;
      }
      if (output.writtenCount === 0) await warnOfLateStart(batch, reader, options);
      const startMs = performance.now();
      await writeBatch(batch, reader, output);
      batchSize = nextBatchSize(batchSize, (performance.now() - startMs) / batch.length);
    }
  } catch (error) {
    if (!isStop(error, signal)) throw error;
  } finally {
    await reader?.close();
  }
  return output.writtenCount;
}

/** A group that stays away for the retention period loses its commits, so it looks new, not behind. */
async function warnOfLateStart([first]: StreamMessage[], reader: GroupReader, options: ConsumeOptions) {
  if (!first || first.offset === 0) return;
  const commits = await unlessAborted(reader.committed(), options.signal).catch(() => undefined);
  if (!commits || commits.some(({ offset }) => offset >= 0)) return;
  options.logger.warn(
    `Group "${options.group}" has no commits, so it starts at the oldest message held: offset ${first.offset} ` +
      `of partition ${first.partition}. If it is not new, it went unused for too long, and may have missed messages.`,
  );
}

type Output = ConsumeOptions & { lastWrite: AbortSignal; writtenCount: number };

async function writeBatch(batch: StreamMessage[], reader: GroupReader, output: Output): Promise<void> {
  const countBefore = output.writtenCount;
  const writeEach = async () => {
    for (const message of batch) {
      if (output.signal.aborted) return;
      await output.write(message);
      output.writtenCount++;
    }
  };
  try {
    // A pipe that nobody reads blocks a write for ever, and must not block a stop.
    await unlessAborted(writeEach(), output.lastWrite);
  } finally {
    await reader.acknowledge(output.writtenCount - countBefore);
  }
}

/** A batch that outlasts the member's place in the group is never committed, so slow output gets small ones. */
function nextBatchSize(size: number, perMessageMs: number): number {
  return Math.min(Math.ceil(BATCH_DURATION_MS / perMessageMs), size * 4, MAX_BATCH_SIZE);
}
