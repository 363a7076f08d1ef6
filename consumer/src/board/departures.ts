import {
  dropExpired,
  type FoldedBoard,
  foldMessage,
  instantMs,
  type Message,
  parseMessage,
  terminalText,
} from '@headway/common';
import type { StreamMessage } from '../stream-message.ts';

export interface Departure {
  route: string;
  destination: string;
  arrivalMs: number;
}

export interface Stop {
  id: string;
  name: string;
  /** The letter on a bus stop's pole. */
  letter: string;
  towards: string;
  /** Soonest first. */
  departures: Departure[];
}

/** The stream, folded into the departures that each stop expects. */
export class Departures {
  private readonly board: FoldedBoard = new Map();
  /** The clock of each partition's latest message. Not the highest ever seen, so an absurd one is soon forgotten. */
  private readonly clocksMs = new Map<number, number>();

  add(batch: StreamMessage[]): void {
    for (const { partition, value } of batch) {
      const message = parseMessage(value);
      if (!message) continue;
      foldMessage(this.board, message);
      const clockMs = instantMs(message.removedAt ?? message.timestamp);
      if (clockMs !== undefined) this.clocksMs.set(partition, clockMs);
    }
  }

  /** TfL's time of the newest change. */
  get updatedMs(): number | undefined {
    return this.clocksMs.size > 0 ? Math.max(...this.clocksMs.values()) : undefined;
  }

  dropExpired(nowMs: number): void {
    dropExpired(this.board, nowMs);
  }

  /** The stops that expect anything, busiest first. */
  stops(): Stop[] {
    const stops = new Map<string, Stop>();
    for (const message of this.board.values()) {
      const arrivalMs = instantMs(message.expectedArrival);
      if (arrivalMs === undefined) continue;
      const id = text(message.naptanId) || text(message.stationName);
      const stop = stops.get(id) ?? stopOf(id, message);
      stops.set(id, stop);
      stop.departures.push({
        route: text(message.lineName) || text(message.lineId),
        // For a bus, `towards` is only a place on the way.
        destination: text(message.destinationName) || text(message.towards),
        arrivalMs,
      });
    }
    for (const { departures } of stops.values()) departures.sort((a, b) => a.arrivalMs - b.arrivalMs);
    return [...stops.values()].sort(
      (a, b) => b.departures.length - a.departures.length || (a.id < b.id ? -1 : 1),
    );
  }
}

/** The stop with this id, or else those with this in their name, whatever its case and punctuation. */
export function findStops(stops: Stop[], query: string): Stop[] {
  const plain = (name: string) =>
    name
      .normalize('NFKD')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, '');
  const wanted = plain(query);
  if (wanted === '') return [];
  const byId = stops.filter(({ id }) => plain(id) === wanted);
  return byId.length > 0 ? byId : stops.filter(({ name }) => plain(name).includes(wanted));
}

function stopOf(id: string, message: Message): Stop {
  // Elsewhere these describe one platform or one train, not the stop.
  const isBusStop = message.modeName === 'bus';
  return {
    id,
    name: text(message.stationName) || id,
    letter: isBusStop ? text(message.platformName) : '',
    towards: isBusStop ? text(message.towards) : '',
    departures: [],
  };
}

/** TfL writes "null" where it has nothing to say. */
function text(field: unknown): string {
  return typeof field === 'string' && field !== 'null' ? terminalText(field).trim() : '';
}
