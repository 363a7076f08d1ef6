import type { FailureReason, Operation, Service, Stream } from '../streams/index.ts';
import { type Application, type Departure, type Member, Memberships } from '../streams/membership/index.ts';
import type { Intent } from './api.ts';
import { assignedTopics, subscribedTopics } from './messages/consumer-protocol.ts';
import type { Session } from './session.ts';

/** When a group is dissolved, by a reset or a stop, the delivery log has a reason of its own. */
const FAILURE_REASONS: Record<Exclude<Departure, 'dissolved'>, FailureReason> = {
  left: 'left',
  replaced: 'left',
  'timed-out': 'timed-out',
};

/** Ties Kafka's groups, which span topics, to the streams: who holds which partition, and who lost one. */
export class Consumers {
  readonly memberships: Memberships;
  /** The connection on which each member fetches. */
  readonly #fetchers = new WeakMap<Member, Session>();

  constructor(private readonly service: Service) {
    const { events, members, clock, limits } = service;
    this.memberships = new Memberships(limits.profile, (poolId, groupId) => ({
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

    members.addSource((stream, groupId) =>
      this.#membersOn(stream, groupId).map((member) => ({
        name: member.id,
        via: 'kafka',
        partitions: partitionsOf(member, stream),
        reservedUntilMs: clock.now() + member.sessionLeftMs,
      })),
    );
    events.on('tick', () => this.memberships.forgetDeserted());
    events.on('reset', () => this.memberships.dissolveAll());
    // Members read their offsets only when they join, and until then would commit over the new ones.
    events.on('group-reset', (stream, groupId) =>
      this.memberships.in(stream.poolId).get(groupId)?.dissolve(),
    );
  }

  /** The group counts against the limit of each stream that the member reads, and does not expire there. */
  async markInUse(groupId: string, application: Application, session: Session): Promise<void> {
    const streams = subscriptionOf(application).flatMap((name) => session.findTopic(name) ?? []);
    await Promise.all(streams.map((stream) => this.service.groups.use(stream, groupId)));
  }

  /**
   * A Fetch names no group. Its member is one with the same host and client id that holds the partition and
   * has no other connection to fetch on. Of several, it is the one whose group would resume at this offset.
   */
  fetcherOf(
    session: Session,
    { clientId, stream, index, offset }: { clientId: string; stream: Stream; index: number; offset: number },
  ): { group: string; member: string } | undefined {
    const candidates = [...this.memberships.in(stream.poolId)].flatMap(([groupId, { roster }]) =>
      roster.members
        .filter(
          ({ application }) =>
            application.clientId === clientId && application.clientHost === session.clientHost,
        )
        .filter((member) => partitionsOf(member, stream).includes(index))
        .map((member) => ({ groupId, member })),
    );
    const free = candidates.filter(({ member }) => this.#fetchers.get(member)?.connection.isEnded ?? true);
    const found =
      candidates.find(({ member }) => this.#fetchers.get(member) === session) ??
      free.find(({ groupId }) => this.service.groups.resumeOffset(stream, groupId, index) === offset) ??
      free[0];
    if (found) this.#fetchers.set(found.member, session);
    return found && { group: found.groupId, member: found.member.id };
  }

  #membersOn(stream: Stream, groupId: string): Member[] {
    const group = this.memberships.in(stream.poolId).get(groupId);
    return (
      group?.roster.members.filter((member) => subscriptionOf(member.application).includes(stream.name)) ?? []
    );
  }

  #loggedStreams(poolId: string): Stream[] {
    const { catalog, deliveries } = this.service;
    return [...catalog.streamsIn(poolId).values()].filter((stream) => deliveries.isOn(stream));
  }

  #abandon(abandonment: Parameters<Service['deliveries']['abandon']>[0]): void {
    const { deliveries, refusals } = this.service;
    deliveries
      .abandon(abandonment)
      .catch((error: Error) =>
        refusals.note(error, { via: 'kafka', operation: 'group', stream: abandonment.stream }),
      );
  }
}

function partitionsOf(member: Member, stream: Stream): number[] {
  return assignedTopics(member.assignment).find(({ name }) => name === stream.name)?.partitions ?? [];
}

export function subscriptionOf({
  protocolType,
  protocols,
}: Pick<Application, 'protocolType' | 'protocols'>): string[] {
  return protocolType === 'consumer' && protocols[0] ? subscribedTopics(protocols[0].metadata) : [];
}

/** What faults and rate limits see of a member's request: its group, and the topics that the member reads. */
export function memberIntent(operation: Operation) {
  return ({ groupId, memberId }: { groupId: string; memberId: string }, session: Session): Intent => {
    const group = session.broker.consumers.memberships.in(session.pool().id).get(groupId);
    const member = group?.roster.find(memberId);
    return {
      operation,
      group: groupId,
      topics: member && subscriptionOf(member.application).map((name) => ({ name })),
    };
  };
}
