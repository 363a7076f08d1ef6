import {
  type Admission,
  type Application,
  type Claim,
  type Identity,
  Member,
  NO_ASSIGNMENT,
} from './member.ts';
import { MembershipRefusal } from './refusal.ts';
import { Roster } from './roster.ts';

/**
 * Empty → PreparingRebalance (all members join) → CompletingRebalance (the leader assigns) → Stable.
 * Any arrival, departure or change of subscription leads back to PreparingRebalance.
 */
export type GroupState = 'Empty' | 'PreparingRebalance' | 'CompletingRebalance' | 'Stable';

export type Departure = 'left' | 'timed-out' | 'replaced' | 'dissolved';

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
  readonly roster = new Roster();
  readonly #observer: GroupObserver;
  #leaderId = '';
  #isGathering = false;
  #phaseTimer: NodeJS.Timeout | undefined;

  constructor(observer: GroupObserver) {
    this.#observer = observer;
  }

  /** Gives a new member its id ahead of its join, so that a join which is retried adds no second member. */
  invite(application: Application): string {
    this.roster.requireCompatible(application);
    return this.roster.invite(application);
  }

  async join(application: Application): Promise<Admission> {
    this.roster.requireCompatible(application);
    const memberId = application.memberId || this.roster.invite(application);
    if (this.roster.redeem(memberId)) return this.#joinAsNew(memberId, application);

    const member = this.roster.identify(application);
    const hasChanged = member.reapply(application);
    // A stable group's leader rejoins to ask for a rebalance, say because a topic has appeared.
    const isRetry =
      this.state === 'CompletingRebalance' || (this.state === 'Stable' && member.id !== this.#leaderId);
    return isRetry && !hasChanged ? this.#admissionOf(member) : this.#awaitGeneration(member);
  }

  async sync(claim: Claim, assignments: ReadonlyMap<string, Buffer>): Promise<Buffer> {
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
    if (this.roster.redeem(identity.memberId)) return;
    const named = identity.memberId === '' ? this.roster.holderOf(identity.instanceId) : undefined;
    this.#expel([named ?? this.roster.identify(identity)], 'left');
  }

  /** Members commit while they prepare to rebalance. Outsiders may commit only while the group is empty. */
  requireMayCommit(claim: Claim): void {
    if (claim.generation < 0 && this.state === 'Empty') return;
    if (claim.memberId === '') {
      throw new MembershipRefusal('unknown-member', 'The group has live members, and only they may commit.');
    }
    this.#hearFrom(claim);
    if (this.state === 'CompletingRebalance') throw rebalancing();
  }

  dissolve(): void {
    this.#expel(this.roster.members, 'dissolved');
  }

  #joinAsNew(memberId: string, application: Application): Admission | Promise<Admission> {
    const member = new Member(memberId, application, () => this.#expel([member], 'timed-out'));
    const predecessor = this.roster.holderOf(application.instanceId);
    this.protocolType = application.protocolType;
    this.roster.add(member);
    if (!predecessor) return this.#awaitGeneration(member);

    member.assignment = predecessor.assignment;
    this.#remove(predecessor, 'replaced');
    if (this.state !== 'Stable' || this.roster.electProtocol() !== this.protocol) {
      return this.#awaitGeneration(member);
    }
    // A restarted static member takes over quietly. It is told of the old leader, so that it assigns nothing.
    const admission = this.#admissionOf(member);
    if (this.#leaderId === predecessor.id) this.#leaderId = member.id;
    return admission;
  }

  #hearFrom(claim: Claim): Member {
    const member = this.roster.identify(claim);
    if (claim.generation !== this.generation) {
      throw new MembershipRefusal(
        'stale-generation',
        `The member is at generation ${claim.generation}, and the group has moved on to ${this.generation}.`,
      );
    }
    member.keepAlive();
    return member;
  }

  #awaitGeneration(member: Member): Promise<Admission> {
    const admission = member.joining.wait();
    this.#rebalance();
    return admission;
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
      if (!member.joining.isWaiting && member.application.instanceId === null)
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
      member.joining.resolve(this.#admissionOf(member));
      member.keepAlive();
    }
  }

  #assign(assignments: ReadonlyMap<string, Buffer>): void {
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
      ...this.roster.members.map((member) => member.application.rebalanceTimeoutMs),
    );
    this.#phaseTimer = setTimeout(onTimeout, timeoutMs ?? patienceMs).unref();
  }

  #expel(members: Member[], departure: Departure): void {
    for (const member of members) this.#remove(member, departure);
    this.#rebalance();
  }

  #remove(member: Member, departure: Departure): void {
    this.roster.remove(member);
    const reason = departure === 'replaced' ? 'fenced-instance' : 'unknown-member';
    member.dismiss(new MembershipRefusal(reason, `"${member.id}" is out of the group (${departure}).`));
    this.#observer.departed(member, departure);
  }

  #admissionOf({ id }: Member): Admission {
    const members = id === this.#leaderId ? this.roster.members : [];
    return {
      memberId: id,
      generation: this.generation,
      protocol: this.protocol,
      leaderId: this.#leaderId,
      members: members.map((member) => ({
        memberId: member.id,
        instanceId: member.application.instanceId,
        metadata: member.metadataFor(this.protocol) ?? NO_ASSIGNMENT,
      })),
    };
  }
}

function rebalancing(): MembershipRefusal {
  return new MembershipRefusal('rebalancing', 'The group is rebalancing, and the member must join again.');
}
