import type { Departure, Departures } from './departures.ts';
import {
  type Assignment,
  type Claim,
  type Identity,
  type JoinRequest,
  type JoinResult,
  Member,
  NO_ASSIGNMENT,
} from './member.ts';
import { CoordinatorRefusal } from './refusal.ts';
import { Roster } from './roster.ts';

/**
 * Empty → PreparingRebalance (all members join) → CompletingRebalance (the leader assigns) → Stable.
 * Any arrival, departure or change of subscription leads back to PreparingRebalance.
 */
export type GroupState = 'Empty' | 'PreparingRebalance' | 'CompletingRebalance' | 'Stable';

export interface GroupObserver {
  departed(member: Member, departure: Departure): void;
  /** Every member now has its assignment for a new generation. */
  assigned(members: Member[]): void;
}

/** Lets consumers that start together land in one generation. Apache Kafka waits 3 s, which tests would feel. */
const FIRST_JOIN_DELAY_MS = 100;

/** One group under Kafka's classic rebalance protocol. Members heartbeat in real time, so its timers are real. */
export class Group {
  state: GroupState = 'Empty';
  generation = 0;
  protocolType = 'consumer';
  protocol = '';
  readonly roster: Roster;
  readonly #observer: GroupObserver;
  #leaderId = '';
  #isGathering = false;
  #phaseTimer: NodeJS.Timeout | undefined;

  constructor(observer: GroupObserver, departures: Departures) {
    this.roster = new Roster(departures);
    this.#observer = observer;
  }

  /** Gives a new member its id ahead of its join, so that a join which is retried adds no second member. */
  addPending(joinRequest: JoinRequest): string {
    this.roster.requireCompatible(joinRequest);
    return this.roster.addPending(joinRequest);
  }

  async join(joinRequest: JoinRequest): Promise<JoinResult> {
    this.roster.requireCompatible(joinRequest);
    const memberId = joinRequest.memberId || this.roster.addPending(joinRequest);
    if (this.roster.removePending(memberId)) return this.#joinAsNew(memberId, joinRequest);

    const member = this.roster.identify(joinRequest);
    const hasChanged = member.rejoin(joinRequest);
    // A stable group's leader rejoins to ask for a rebalance, say because a topic has appeared.
    const isRetry =
      this.state === 'CompletingRebalance' || (this.state === 'Stable' && member.id !== this.#leaderId);
    return isRetry && !hasChanged ? this.#joinResultOf(member) : this.#awaitGeneration(member);
  }

  async sync(claim: Claim, assignments: ReadonlyMap<string, Assignment>): Promise<Assignment> {
    const member = this.#hearFrom(claim);
    if (this.state === 'PreparingRebalance') throw rebalancing();
    if (this.state === 'Stable') return member.assignment;
    const assignment = member.syncing.wait();
    if (member.id === this.#leaderId) this.#assign(assignments);
    return assignment;
  }

  heartbeat(claim: Claim): Member {
    const member = this.#hearFrom(claim);
    if (this.state === 'PreparingRebalance') throw rebalancing();
    return member;
  }

  /** An administrator may name a static member by its instance id alone. */
  leave(identity: Identity): void {
    if (this.roster.removePending(identity.memberId)) return;
    const named = identity.memberId === '' ? this.roster.holderOf(identity.instanceId) : undefined;
    this.#expel([named ?? this.roster.identify(identity)], 'left');
  }

  /** Members commit while they prepare to rebalance. Outsiders may commit only while the group is empty. */
  requireMayCommit(claim: Claim): Member | undefined {
    if (claim.generation < 0 && this.state === 'Empty') return undefined;
    if (claim.memberId === '') {
      throw new CoordinatorRefusal('unknown-member', 'The group has live members, and only they may commit.');
    }
    const member = this.#hearFrom(claim);
    if (this.state === 'CompletingRebalance') throw rebalancing();
    return member;
  }

  dissolve(departure: Departure): void {
    this.#expel(this.roster.members, departure);
  }

  #joinAsNew(memberId: string, joinRequest: JoinRequest): JoinResult | Promise<JoinResult> {
    const member = new Member(memberId, joinRequest, () => this.#expel([member], 'timed-out'));
    const predecessor = this.roster.holderOf(joinRequest.instanceId);
    this.protocolType = joinRequest.protocolType;
    this.roster.add(member);
    if (!predecessor) return this.#awaitGeneration(member);

    member.assignment = predecessor.assignment;
    this.#remove(predecessor, 'replaced');
    if (this.state !== 'Stable' || this.roster.electProtocol() !== this.protocol) {
      return this.#awaitGeneration(member);
    }
    // A restarted static member takes over quietly. It is told of the old leader, so that it assigns nothing.
    const result = this.#joinResultOf(member);
    if (this.#leaderId === predecessor.id) this.#leaderId = member.id;
    return result;
  }

  #hearFrom(claim: Claim): Member {
    const member = this.roster.identify(claim);
    if (claim.generation !== this.generation) {
      throw new CoordinatorRefusal(
        'stale-generation',
        `The member is at generation ${claim.generation}, and the group has moved on to ${this.generation}.`,
      );
    }
    member.keepAlive();
    return member;
  }

  #awaitGeneration(member: Member): Promise<JoinResult> {
    const result = member.joining.wait();
    this.#rebalance();
    return result;
  }

  #rebalance(): void {
    const { members } = this.roster;
    if (members.length === 0) {
      this.#enter('Empty');
      this.protocol = '';
    } else if (this.state === 'Empty') {
      this.#enter('PreparingRebalance', () => this.#closeJoining(), FIRST_JOIN_DELAY_MS);
      this.#isGathering = true;
    } else if (this.state !== 'PreparingRebalance') {
      for (const member of members) member.syncing.reject(rebalancing());
      this.#enter('PreparingRebalance', () => this.#closeJoining());
    }
    const allJoined = members.length > 0 && members.every((member) => member.joining.isWaiting);
    if (allJoined && !this.#isGathering) this.#closeJoining();
  }

  #closeJoining(): void {
    // A static member that is late keeps its place until its session runs out.
    for (const member of this.roster.members) {
      if (!member.joining.isWaiting && member.joinRequest.instanceId === null)
        this.#remove(member, 'timed-out');
    }
    const joined = this.roster.members.filter((member) => member.joining.isWaiting);
    const leader = joined.find(({ id }) => id === this.#leaderId) ?? joined[0];
    if (!leader) {
      if (this.roster.isEmpty) this.#rebalance();
      else this.#enter('PreparingRebalance', () => this.#closeJoining());
      return;
    }
    this.generation++;
    this.#leaderId = leader.id;
    this.protocol = this.roster.electProtocol();
    this.#enter('CompletingRebalance', () => {
      const silent = this.roster.members.filter((member) => !member.syncing.isWaiting);
      this.#expel(silent, 'timed-out');
    });
    for (const member of joined) {
      member.joining.resolve(this.#joinResultOf(member));
      member.keepAlive();
    }
  }

  #assign(assignments: ReadonlyMap<string, Assignment>): void {
    this.#enter('Stable');
    for (const member of this.roster.members) {
      member.assignment = assignments.get(member.id) ?? NO_ASSIGNMENT;
      if (member.syncing.isWaiting) member.keepAlive();
      member.syncing.resolve(member.assignment);
    }
    this.#observer.assigned(this.roster.members);
  }

  /** A phase that waits for members lasts as long as the most patient of them allows. */
  #enter(state: GroupState, onTimeout?: () => void, timeoutMs?: number): void {
    clearTimeout(this.#phaseTimer);
    this.state = state;
    this.#isGathering = false;
    if (!onTimeout) return;
    const patienceMs = Math.max(
      ...this.roster.members.map((member) => member.joinRequest.rebalanceTimeoutMs),
    );
    this.#phaseTimer = setTimeout(onTimeout, timeoutMs ?? patienceMs).unref();
  }

  #expel(members: Member[], departure: Departure): void {
    for (const member of members) this.#remove(member, departure);
    this.#rebalance();
  }

  #remove(member: Member, departure: Departure): void {
    this.roster.remove(member, departure);
    this.#observer.departed(member, departure);
  }

  #joinResultOf({ id }: Member): JoinResult {
    const members = id === this.#leaderId ? this.roster.members : [];
    return {
      memberId: id,
      generation: this.generation,
      protocol: this.protocol,
      leaderId: this.#leaderId,
      members: members.map((member) => ({
        memberId: member.id,
        instanceId: member.joinRequest.instanceId,
        metadata: member.metadataFor(this.protocol) ?? Buffer.alloc(0),
      })),
    };
  }
}

function rebalancing(): CoordinatorRefusal {
  return new CoordinatorRefusal('rebalancing', 'The group is rebalancing, and the member must join again.');
}
