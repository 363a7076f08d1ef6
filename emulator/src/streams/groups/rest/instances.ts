import type { Stream } from '../../catalog/resources.ts';
import type { GroupCursor } from '../../cursors/cursor.ts';
import type { Abandonment } from '../../extensions/deliveries.ts';
import type { GroupParts } from '../group-parts.ts';
import { Reservations } from './reservations.ts';

/** The instances of every REST group. They are kept in memory: after a restart, each rejoins with its next call. */
export class Instances {
  readonly #byStream = new Map<string, { stream: Stream; groups: Map<string, Reservations> }>();

  constructor(private readonly parts: GroupParts) {
    const { events, consumers, clock, catalog } = parts;
    consumers.addSource((stream, group) => this.of(stream, group)?.members(clock.now()) ?? []);
    events.on('stream-removed', (stream) => this.#byStream.delete(stream.uuid));
    events.on('group-removed', (stream, group) => this.#byStream.get(stream.uuid)?.groups.delete(group));
    events.on('tick', () => {
      for (const { stream, groups } of this.#byStream.values()) {
        // Its delivery log may have been switched on since the instances joined.
        const current = catalog.table('streams').get(stream.id) ?? stream;
        for (const [group, reservations] of groups) this.#expire(current, group, reservations);
      }
    });
  }

  of(stream: Stream, group: string): Reservations | undefined {
    return this.#byStream.get(stream.uuid)?.groups.get(group);
  }

  /** Notes that the instance is alive, and returns the partitions that are now its own. */
  renew(stream: Stream, { group, instance, timeoutMs }: GroupCursor): number[] {
    const reservations = this.of(stream, group) ?? this.#add(stream, group);
    this.#expire(stream, group, reservations);
    const { partitions, losses } = reservations.renew(instance, this.parts.clock.now() + timeoutMs);
    for (const { instance: member, partitions } of losses) {
      this.#abandon({ stream, group, member, partitions, reason: 'lost-partition' });
    }
    return partitions;
  }

  #add(stream: Stream, group: string): Reservations {
    const entry = this.#byStream.get(stream.uuid) ?? { stream, groups: new Map<string, Reservations>() };
    const reservations = new Reservations(stream.partitions);
    this.#byStream.set(stream.uuid, entry);
    entry.groups.set(group, reservations);
    return reservations;
  }

  #expire(stream: Stream, group: string, reservations: Reservations): void {
    for (const member of reservations.expire(this.parts.clock.now())) {
      this.#abandon({ stream, group, member, reason: 'timed-out' });
    }
  }

  /** Not awaited: the delivery log keeps its own order, and no reply depends on it. */
  #abandon(abandonment: Abandonment): void {
    const { deliveries, refusals } = this.parts;
    const call = { via: 'rest', operation: 'group', stream: abandonment.stream } as const;
    deliveries.abandon(abandonment).catch((error) => refusals.note(error, call));
  }
}
