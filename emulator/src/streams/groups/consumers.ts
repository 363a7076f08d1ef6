import type { Via } from '../admission/call.ts';
import type { Stream } from '../catalog/resources.ts';
import { CoordinatorRefusal } from './kafka/refusal.ts';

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

  /** A commit from outside the group would be overwritten by its REST instances, which Kafka's rules do not see. */
  requireNone(stream: Stream, group: string): void {
    const [consumer] = this.of(stream, group);
    if (!consumer) return;
    const explanation = `The group ${group} has live members, such as ${consumer.name}, and only they may commit.`;
    throw new CoordinatorRefusal('unknown-member', explanation);
  }

  of(stream: Stream, group: string): Consumer[] {
    return this.#sources.flatMap((source) => source(stream, group));
  }
}
