import type { GroupFigures, Overview, StreamOverview } from '../api.ts';
import { sum } from '../format.ts';

export const HISTORY_SEC = 300;
/** Rates are averaged over this long, since clients write in bursts and the limit allows for that. */
const RATE_WINDOW_MS = 4000;

/** Rates are for a second. */
export interface Sample {
  /** Real time, which moving the emulator's clock leaves alone. */
  atSec: number;
  messagesIn: number;
  bytesIn: number;
  busiestBytesIn: number;
  bytesOut: number;
  throttles: number;
  lagByGroup: Map<string, number>;
}

interface Reading {
  uptimeMs: number;
  streams: Map<string, StreamOverview>;
}

export const lagOf = (group: GroupFigures) => sum(group.positions.map(({ lag }) => lag));

/** Turns the emulator's counters into rates while the page is open, so that an unwatched emulator does no work. */
export class History {
  #readings: Reading[] = [];
  #samples = new Map<string, Sample[]>();

  of(stream: StreamOverview): Sample[] {
    return this.#samples.get(stream.uuid) ?? [];
  }

  record({ uptimeMs, pools }: Overview, atSec: number): void {
    const streams = new Map(pools.flatMap((pool) => pool.streams).map((stream) => [stream.uuid, stream]));
    // A restart sets the counters back to 0.
    if (uptimeMs <= (this.#readings.at(-1)?.uptimeMs ?? 0)) this.#readings = [];
    while ((this.#readings[1]?.uptimeMs ?? Infinity) <= uptimeMs - RATE_WINDOW_MS) this.#readings.shift();

    const samples = new Map<string, Sample[]>();
    for (const [uuid, stream] of streams) {
      const kept = this.of(stream).filter((sample) => sample.atSec > atSec - HISTORY_SEC);
      const earlier = this.#readings.find((reading) => reading.streams.has(uuid));
      const before = earlier?.streams.get(uuid);
      if (earlier && before)
        kept.push({ atSec, ...sample(before, stream, (uptimeMs - earlier.uptimeMs) / 1000) });
      samples.set(uuid, kept);
    }
    this.#samples = samples;
    this.#readings.push({ uptimeMs, streams });
  }
}

function sample(before: StreamOverview, now: StreamOverview, elapsedSec: number): Omit<Sample, 'atSec'> {
  const rate = (total: number, earlierTotal = 0) => Math.max(0, total - earlierTotal) / elapsedSec;
  const rates = (counter: 'messagesIn' | 'bytesIn' | 'bytesOut') =>
    now.partitions.map((partition, index) => rate(partition[counter], before.partitions[index]?.[counter]));
  return {
    messagesIn: sum(rates('messagesIn')),
    bytesIn: sum(rates('bytesIn')),
    busiestBytesIn: Math.max(...rates('bytesIn')),
    bytesOut: sum(rates('bytesOut')),
    throttles: rate(now.throttles, before.throttles),
    lagByGroup: new Map(now.groups.map((group) => [group.name, lagOf(group)])),
  };
}
