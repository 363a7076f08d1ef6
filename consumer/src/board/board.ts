import { type Bounds, KafkaError } from '@headway/common/kafka';
import { TopicReader } from '../kafka/topic-reader.ts';
import { type ReaderContext, StreamReplacedError } from '../reader.ts';
import { isStop } from '../stopping.ts';
import { Predictions } from './predictions.ts';
import { StopSearch } from './search.ts';
import { type BoardView, viewOf } from './view.ts';

const MINUTE_MS = 60_000;
/** TfL predicts buses about 30 minutes ahead, so an older message says nothing of the present board. */
const BUS_LOOK_BACK_MS = 45 * MINUTE_MS;
/** Trains and boats are predicted further ahead, in far smaller streams. */
const OTHER_LOOK_BACK_MS = 240 * MINUTE_MS;
const REDRAW_INTERVAL_MS = 1000;
const MAX_STALL_MS = 15_000;

export interface BoardOptions extends ReaderContext {
  /** A stop's id, or part of its name. Without it, the busiest stop. */
  query?: string;
  /** Whether a board is on show, which must be cleared if its stream goes. */
  isLive?: boolean;
}

/** Gives the board once the stream has been read to its end, then every second until the signal aborts. */
export async function* watchBoard(options: BoardOptions): AsyncGenerator<BoardView> {
  const { isLive, signal } = options;
  for (let wasReplaced = false; ; wasReplaced = true) {
    try {
      return yield* watchStream(options);
    } catch (error) {
      if (isStop(error, signal)) return;
      const isYetToReturn =
        isLive && wasReplaced && error instanceof KafkaError && ['no-topic', 'passing'].includes(error.kind);
      if (!(error instanceof StreamReplacedError || isYetToReturn)) throw error;
      if (isLive) yield viewOf(new Predictions(), Date.now(), options);
    }
  }
}

async function* watchStream(options: BoardOptions): AsyncGenerator<BoardView> {
  const { query, settings, signal } = options;
  const search = query === undefined ? undefined : new StopSearch(query);
  const predictions = new Predictions(search);
  const reader = await TopicReader.open(options);
  try {
    await catchUp(reader, predictions, options);
    for (let view: BoardView | undefined; !signal.aborted; ) {
      view = viewOf(predictions, Date.now(), { settings, search, shown: view?.stops[0] });
      yield view;
      const nextViewMs = performance.now() + REDRAW_INTERVAL_MS;
      while (performance.now() < nextViewMs && !signal.aborted) predictions.add(await reader.read());
    }
  } finally {
    await reader.close();
  }
}

async function catchUp(reader: TopicReader, predictions: Predictions, options: BoardOptions): Promise<void> {
  const { settings, logger, signal } = options;
  const toRead = await startRecently(reader, options);
  const messageCount = toRead.reduce((sum, { low, high }) => sum + high - low, 0);
  let readCount = 0;
  let readAtMs = performance.now();
  let reportedAtMs = readAtMs;
  while (!reader.hasReadTo(toRead) && !reader.hasReachedEnd) {
    signal.throwIfAborted();
    const batch = await reader.read();
    predictions.add(batch);
    readCount += batch.length;
    if (batch.length > 0) readAtMs = performance.now();
    // Once there is a board, its age shows an outage. Before that, nothing would.
    if (performance.now() - readAtMs > MAX_STALL_MS) {
      throw new Error(
        `Kafka at ${settings.KAFKA_BOOTSTRAP_SERVERS} gave no messages for ${MAX_STALL_MS / 1000} s, ` +
          `before the end of "${settings.KAFKA_TOPIC}". Try again, or run \`headway doctor\`.`,
      );
    }
    if (readCount < messageCount && readAtMs - reportedAtMs > REDRAW_INTERVAL_MS) {
      logger.info(`Reading the stream: ${Math.floor((100 * readCount) / messageCount)}%`);
      reportedAtMs = readAtMs;
      predictions.dropExpired(Date.now());
    }
  }
}

/** Starts at the oldest message that can still matter, and gives the offsets that are to be read. */
async function startRecently(reader: TopicReader, { settings }: BoardOptions): Promise<Bounds[]> {
  // Lines and stops may be of any mode.
  const isBusFeed =
    settings.TFL_MODE.join() === 'bus' && settings.TFL_LINES.length + settings.TFL_STOPS.length === 0;
  const timeMs = Date.now() - (isBusFeed ? BUS_LOOK_BACK_MS : OTHER_LOOK_BACK_MS);
  const recent = await reader.topic.positionsAt({ timeMs });
  const toRead = (await reader.topic.bounds()).map(({ partition, low, high }, at) => {
    // A partition's newest message is read however old it is, to show the data's age.
    const offset = Math.max(low, Math.min(recent[at]?.offset ?? low, high - 1));
    return { partition, low: offset, high };
  });
  reader.start(toRead.map(({ partition, low }) => ({ partition, offset: low })));
  return toRead;
}
