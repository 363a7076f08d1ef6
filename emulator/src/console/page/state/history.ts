import type { Overview, StreamOverview } from '../api.ts';
import { sum } from '../format.ts';

export const HISTORY_SEC = 300;
/** Rates are averaged over this long, since clients write in bursts and the limit allows for that. */
const RATE_WINDOW_MS = 4000;
/** Between readings that are further apart, nobody knows when the traffic came. */
const MAX_PAUSE_SEC = 5;

/** Rates are for a second. */
interface Figures {
  messagesIn: number;
  bytesIn: number;
  busiestBytesIn: number;
  bytesOut: number;
  throttles: number;
  lagByGroup: Map<string, number>;
}

/** One with no figures marks a gap. */
export interface Sample extends Partial<Figures> {
  /** Real time, which moving the emulator's clock leaves alone. */
  atSec: number;
}

interface Reading {
  atSec: number;
  uptimeMs: number;
  streams: Map<string, StreamOverview>;
}

/** Turns the emulator's counters into rates while the page is open, so that an unwatched emulator does no work. */
export class History {
  #readings: Reading[] = [];
  #samples = new Map<string, Sample[]>();

  of(stream: StreamOverview): Sample[] {
    return this.#samples.get(stream.uuid) ?? [];
  }

  record({ uptimeMs, pools }: Overview, atSec: number): void {
    const streams = new Map(pools.flatMap((pool) => pool.streams).map((stream) => [stream.uuid, stream]));
    const last = this.#readings.at(-1);
    // A restart sets the counters back to 0.
    if (last && (uptimeMs < last.uptimeMs || atSec - last.atSec > MAX_PAUSE_SEC)) this.interrupt(atSec);
    while ((this.#readings[1]?.uptimeMs ?? Infinity) <= uptimeMs - RATE_WINDOW_MS) this.#readings.shift();

    const samples = new Map<string, Sample[]>();
    for (const [uuid, stream] of streams) {
      const kept = recent(this.of(stream), atSec);
      const earlier = this.#readings.find((reading) => reading.streams.has(uuid));
      const before = earlier?.streams.get(uuid);
      if (earlier && before && uptimeMs > earlier.uptimeMs)
        kept.push({ atSec, ...sample(before, stream, (uptimeMs - earlier.uptimeMs) / 1000) });
      samples.set(uuid, kept);
    }
    this.#samples = samples;
    this.#readings.push({ atSec, uptimeMs, streams });
  }

  /** Notes that nothing is known of this moment. */
  interrupt(atSec: number): void {
    this.#readings = [];
    for (const [uuid, samples] of this.#samples)
      this.#samples.set(uuid, [...recent(samples, atSec), { atSec }]);
  }
}

function recent(samples: Sample[], nowSec: number): Sample[] {
  return samples.filter(({ atSec }) => atSec > nowSec - HISTORY_SEC);
}

function sample(before: StreamOverview, now: StreamOverview, elapsedSec: number): Figures {
  const rate = (total: number, earlierTotal = 0) => Math.max(0, total - earlierTotal) / elapsedSec;
  const rates = (counter: 'messagesIn' | 'bytesIn' | 'bytesOut') =>
    now.partitions.map((partition, index) => rate(partition[counter], before.partitions[index]?.[counter]));
  return {
    messagesIn: sum(rates('messagesIn')),
    bytesIn: sum(rates('bytesIn')),
    busiestBytesIn: Math.max(...rates('bytesIn')),
    bytesOut: sum(rates('bytesOut')),
    throttles: rate(now.throttles, before.throttles),
    lagByGroup: new Map(now.groups.map((group) => [group.name, group.lag])),
  };
}
