import type { Via } from '../admission/call.ts';
import type { Stream } from '../catalog/resources.ts';

/** A REST instance or a Kafka member, as both protocols report it. */
export interface Consumer {
  name: string;
  via: Via;
  partitions: number[];
  /** When it loses its partitions if nothing more is heard from it, on the emulator's clock. */
  reservedUntilMs: number;
}

export type ConsumerSource = (stream: Stream, group: string) => Consumer[];

/** Who is in a group just now. Each protocol has its own way to share out partitions, and reports here. */
export class Consumers {
  readonly #sources: ConsumerSource[] = [];

  addSource(source: ConsumerSource): void {
    this.#sources.push(source);
  }

  of(stream: Stream, group: string): Consumer[] {
    return this.#sources.flatMap((source) => source(stream, group));
  }
}
