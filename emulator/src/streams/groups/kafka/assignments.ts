import type { Pool, Stream } from '../../catalog/resources.ts';
import type { Abandonment } from '../../extensions/deliveries.ts';
import type { FailureReason } from '../../stored.ts';
import type { GroupParts } from '../group-parts.ts';
import { Coordinator } from './coordinator.ts';
import type { Departure } from './group.ts';
import type { JoinRequest, Member } from './member.ts';

/** A connection on which a client fetches. */
interface Fetcher {
  clientHost: string;
  connection: { isEnded: boolean };
}

/** When a group is dissolved, by a reset or a stop, the delivery log has a reason of its own. */
const FAILURE_REASONS: Record<Exclude<Departure, 'dissolved'>, FailureReason> = {
  left: 'left',
  replaced: 'left',
  'timed-out': 'timed-out',
};

/** Ties Kafka's groups, which span topics, to the streams: who holds which partition, and who lost one. */
export class Assignments {
  readonly coordinator: Coordinator;
  /** The connection on which each member fetches. */
  readonly #fetchers = new WeakMap<Member, Fetcher>();

  constructor(private readonly parts: GroupParts) {
    const { events, consumers, clock, limits } = parts;
    this.coordinator = new Coordinator(limits.profile, (poolId, groupId) => ({
      departed: (member, departure) => {
        if (departure === 'dissolved') return;
        for (const stream of this.#loggedStreams(poolId)) {
          this.#abandon({ stream, group: groupId, member: member.id, reason: FAILURE_REASONS[departure] });
        }
      },
      assigned: (all) => {
        for (const stream of this.#loggedStreams(poolId)) {
          for (const member of all) {
            const held = new Set(partitionsOf(member, stream));
            const partitions = [...Array(stream.partitions).keys()].filter((index) => !held.has(index));
            this.#abandon({
              stream,
              group: groupId,
              member: member.id,
              partitions,
              reason: 'lost-partition',
            });
          }
        }
      },
    }));

    consumers.addSource((stream, groupId) =>
      this.#membersOn(stream, groupId).map((member) => ({
        name: member.id,
        via: 'kafka',
        partitions: partitionsOf(member, stream),
        reservedUntilMs: clock.now() + member.sessionLeftMs,
      })),
    );
    events.on('tick', () => this.coordinator.forgetDeserted());
    events.on('reset', () => this.coordinator.dissolveAll());
    // Members read their offsets only when they join, and until then would commit over the new ones.
    events.on('group-reset', (stream, groupId) =>
      this.coordinator.in(stream.poolId).get(groupId)?.dissolve(),
    );
  }

  /** The group counts against the limit of each stream that the member reads, and does not expire there. */
  async markInUse(pool: Pool, groupId: string, { topics }: JoinRequest): Promise<void> {
    const streams = topics.flatMap((name) => this.parts.streams.findTopic(pool, name) ?? []);
    await Promise.all(streams.map((stream) => this.parts.groups.use(stream, groupId)));
  }

  /**
   * A Fetch names no group. Its member is one with the same host and client id that holds the partition and
   * has no other connection to fetch on. Of several, it is the one whose group would resume at this offset.
   */
  fetcherOf(
    fetcher: Fetcher,
    { clientId, stream, index, offset }: { clientId: string; stream: Stream; index: number; offset: number },
  ): { group: string; member: string } | undefined {
    const candidates = [...this.coordinator.in(stream.poolId)].flatMap(([groupId, { roster }]) =>
      roster.members
        .filter(
          ({ joinRequest }) =>
            joinRequest.clientId === clientId && joinRequest.clientHost === fetcher.clientHost,
        )
        .filter((member) => partitionsOf(member, stream).includes(index))
        .map((member) => ({ groupId, member })),
    );
    const free = candidates.filter(({ member }) => this.#fetchers.get(member)?.connection.isEnded ?? true);
    const found =
      candidates.find(({ member }) => this.#fetchers.get(member) === fetcher) ??
      free.find(({ groupId }) => this.parts.groups.resumeOffset(stream, groupId, index) === offset) ??
      free[0];
    if (found) this.#fetchers.set(found.member, fetcher);
    return found && { group: found.groupId, member: found.member.id };
  }

  #membersOn(stream: Stream, groupId: string): Member[] {
    const group = this.coordinator.in(stream.poolId).get(groupId);
    return group?.roster.members.filter((member) => member.joinRequest.topics.includes(stream.name)) ?? [];
  }

  #loggedStreams(poolId: string): Stream[] {
    const { catalog, deliveries } = this.parts;
    return [...catalog.streamsIn(poolId).values()].filter((stream) => deliveries.isOn(stream));
  }

  #abandon(abandonment: Abandonment): void {
    const { deliveries, refusals } = this.parts;
    deliveries
      .abandon(abandonment)
      .catch((error: Error) =>
        refusals.note(error, { via: 'kafka', operation: 'group', stream: abandonment.stream }),
      );
  }
}

function partitionsOf(member: Member, stream: Stream): number[] {
  return member.assignment.topics.find(({ name }) => name === stream.name)?.partitions ?? [];
}
