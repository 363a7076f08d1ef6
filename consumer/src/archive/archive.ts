import { TopicReader } from '../kafka/topic-reader.ts';
import { type ReaderContext, StreamReplacedError } from '../reader.ts';
import { isStop } from '../stopping.ts';
import { nextPositions } from '../stream-message.ts';
import { Ends } from './ends.ts';
import { ArchiveFolder } from './folder.ts';

/** 288 files a day. */
const ROUND_MS = 300_000;
/** A file's index stays in memory until it is finished, so catching up must not make one without end. */
const MAX_ROUND_MESSAGES = 1_000_000;

export interface ArchiveOptions extends ReaderContext {
  dir: string;
  /** Its commits only show how far the archive has got. The files say where to go on. */
  group: string;
  /** Ends once all that the stream holds is archived. */
  untilIdle?: boolean;
}

/** Lands each message of the stream in Parquet files exactly once, until told to stop. */
export async function archive(options: ArchiveOptions): Promise<void> {
  const folder = await ArchiveFolder.open(options.dir);
  let reader: TopicReader | undefined;
  try {
    reader = await TopicReader.open(options);
    await copy(reader, folder, options);
  } catch (error) {
    if (isStop(error, options.signal)) return;
    const { syscall, message } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    throw new Error(
      `Cannot write to ${options.dir}: ${message}. The next run goes on from the last whole file.`,
    );
  } finally {
    await Promise.all([reader?.close(), folder.close()]);
  }
}

async function copy(reader: TopicReader, folder: ArchiveFolder, options: ArchiveOptions): Promise<void> {
  const { logger, signal, untilIdle, group } = options;
  const ends = new Ends(reader.topic, folder.note);
  reader.start(await ends.startPositions());
  logger.info(`Archiving "${reader.topic.name}" in ${options.dir}`);

  async function land(): Promise<void> {
    const messages = folder.draftedCount;
    if (messages > 0)
      logger.info({ messages, files: await folder.finishRound(ends.note(reader.gaps)) }, 'Archived');
  }

  async function landAndCommit(): Promise<void> {
    await land();
    const outcome = await reader.commit(nextPositions(ends.all));
    if (outcome !== 'acknowledged') logger.warn(`Group "${group}" took no commit, so it shows too much lag.`);
  }

  /** What was read before a failure may be gone from the stream by the next run. */
  async function landAndFail(error: Error): Promise<never> {
    await land();
    throw error instanceof StreamReplacedError ? ends.anotherStream('it was deleted or made again') : error;
  }

  let roundEndsMs = performance.now() + ROUND_MS;
  let hasCaughtUp = false;
  while (!signal.aborted) {
    const batch = await reader.read().catch(landAndFail);
    for (const message of batch) if (ends.advance(message)) folder.add(message);
    if (untilIdle && batch.length === 0 && (await reader.isCaughtUp().catch(landAndFail))) break;

    // What the stream held at the start need not wait for a whole round.
    const isCatchingUpDone: boolean = !untilIdle && !hasCaughtUp && reader.hasReachedEnd;
    if (isCatchingUpDone || performance.now() >= roundEndsMs || folder.draftedCount >= MAX_ROUND_MESSAGES) {
      await landAndCommit();
      hasCaughtUp ||= isCatchingUpDone;
      roundEndsMs = performance.now() + ROUND_MS;
    }
  }
  await landAndCommit();
}
