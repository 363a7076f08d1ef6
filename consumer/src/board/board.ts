import { TopicReader } from '../kafka/topic-reader.ts';
import type { ReaderContext } from '../reader.ts';
import { isStop } from '../stopping.ts';
import { Departures, findStops, type Stop } from './departures.ts';
import type { BoardView } from './render.ts';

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
}

/** Gives the board once the stream has been read to its end, then every second until the signal aborts. */
export async function* watchBoard(options: BoardOptions): AsyncGenerator<BoardView> {
  const { query, settings, signal } = options;
  const departures = new Departures();
  let scan: TopicReader | undefined;
  try {
    scan = await TopicReader.open(options);
    const lookBackMs = settings.TFL_MODE.join() === 'bus' ? BUS_LOOK_BACK_MS : OTHER_LOOK_BACK_MS;
    const recent = await scan.topic.positionsAt({ timeMs: Date.now() - lookBackMs });
    const bounds = await scan.topic.bounds();
    // A partition's newest message is read however old it is, to show the data's age.
    scan.start(
      bounds.map(({ partition, low, high }, at) => ({
        partition,
        offset: Math.max(low, Math.min(recent[at]?.offset ?? low, high - 1)),
      })),
    );
    let stops: Stop[] = [];
    let nextViewMs = 0;
    let readAtMs = performance.now();
    while (!signal.aborted) {
      const batch = await scan.read();
      departures.add(batch);
      if (batch.length > 0) readAtMs = performance.now();
      // Once there is a board, its age shows an outage. Before that, nothing would.
      if (!scan.hasReachedEnd && performance.now() - readAtMs > MAX_STALL_MS) {
        throw new Error(
          `Kafka at ${settings.KAFKA_BOOTSTRAP_SERVERS} gave no messages for ${MAX_STALL_MS / 1000} s, ` +
            `before the end of "${settings.KAFKA_TOPIC}". Try again, or run \`headway doctor\`.`,
        );
      }
      if (!scan.hasReachedEnd || performance.now() < nextViewMs) continue;

      const { updatedMs } = departures;
      departures.dropExpired(Date.now());
      stops =
        query === undefined
          ? keepOrBusiest(departures.stops(), stops[0])
          : findStops(departures.stops(), query);
      // A simulator's clock may run ahead of ours, and ours may be slow.
      yield { stops, query, updatedMs, nowMs: Math.max(Date.now(), updatedMs ?? 0) };
      nextViewMs = performance.now() + REDRAW_INTERVAL_MS;
    }
  } catch (error) {
    if (!isStop(error, signal)) throw error;
  } finally {
    await scan?.close();
  }
}

/** A board that jumped to whichever stop is busiest this second could not be read. */
function keepOrBusiest(stops: Stop[], shown: Stop | undefined): Stop[] {
  const stop = stops.find(({ id }) => id === shown?.id) ?? stops[0];
  return stop ? [stop] : [];
}
