import { randomUUID } from 'node:crypto';
import type { Departure, Departures } from './departures.ts';
import type { Identity, JoinRequest, Member } from './member.ts';
import { CoordinatorRefusal } from './refusal.ts';

export const MAX_GROUP_MEMBERS = 2000;
const MAX_ID_PREFIX_LENGTH = 255;

/** Who is in a group, and what they can agree on. */
export class Roster {
  readonly #members = new Map<string, Member>();
  /** Ids that were handed out and not yet used, with the time at which each lapses. */
  readonly #pending = new Map<string, number>();

  constructor(private readonly departures: Departures) {}

  get members(): Member[] {
    return [...this.#members.values()];
  }

  get isEmpty(): boolean {
    return this.#members.size === 0;
  }

  /** Members, and pending ones, who may still come. */
  headcount(): number {
    const nowMs = Date.now();
    for (const [id, lapsesAtMs] of this.#pending) if (lapsesAtMs < nowMs) this.#pending.delete(id);
    return this.#members.size + this.#pending.size;
  }

  addPending({ instanceId, clientId, sessionTimeoutMs }: JoinRequest): string {
    if (this.headcount() >= MAX_GROUP_MEMBERS) {
      throw new CoordinatorRefusal('too-many', `A group holds at most ${MAX_GROUP_MEMBERS} members.`);
    }
    const id = `${(instanceId ?? clientId).slice(0, MAX_ID_PREFIX_LENGTH)}-${randomUUID()}`;
    this.#pending.set(id, Date.now() + sessionTimeoutMs);
    return id;
  }

  /** Says whether the id was pending. */
  removePending(memberId: string): boolean {
    return this.#pending.delete(memberId);
  }

  add(member: Member): void {
    this.#members.set(member.id, member);
  }

  remove(member: Member, departure: Departure): void {
    this.#members.delete(member.id);
    this.departures.note(member.id, departure);
    const reason = departure === 'replaced' ? 'fenced-instance' : 'unknown-member';
    member.dismiss(new CoordinatorRefusal(reason, this.departures.explain(member.id)));
  }

  find(memberId: string): Member | undefined {
    return this.#members.get(memberId);
  }

  holderOf(instanceId: string | null): Member | undefined {
    return instanceId === null
      ? undefined
      : this.members.find((m) => m.joinRequest.instanceId === instanceId);
  }

  identify({ memberId, instanceId }: Identity): Member {
    const member = this.#members.get(memberId);
    if (member && (instanceId === null || instanceId === member.joinRequest.instanceId)) return member;
    if (this.holderOf(instanceId)) {
      throw new CoordinatorRefusal(
        'fenced-instance',
        `A newer consumer has group.instance.id "${instanceId}".`,
      );
    }
    throw new CoordinatorRefusal('unknown-member', this.departures.explain(memberId));
  }

  requireCompatible({ protocolType, protocols, memberId, instanceId }: JoinRequest): void {
    const replaced = this.holderOf(instanceId);
    const others = this.members.filter((member) => member.id !== memberId && member !== replaced);
    const sameType = protocolType !== '' && others.every((m) => m.joinRequest.protocolType === protocolType);
    if (sameType && protocols.some(({ name }) => others.every((member) => member.metadataFor(name)))) return;
    throw new CoordinatorRefusal(
      'inconsistent-protocol',
      `The group's other members share none of this one's assignment strategies (${protocols.map(({ name }) => name).join(', ')}).`,
    );
  }

  /** Each member votes for its favourite among the protocols that all of them support. */
  electProtocol(): string {
    const { members } = this;
    const offered = members[0]?.joinRequest.protocols.map(({ name }) => name) ?? [];
    const votes = new Map(
      offered.filter((name) => members.every((m) => m.metadataFor(name))).map((name) => [name, 0]),
    );
    for (const { joinRequest } of members) {
      const favourite = joinRequest.protocols.find(({ name }) => votes.has(name))?.name ?? '';
      votes.set(favourite, (votes.get(favourite) ?? 0) + 1);
    }
    return [...votes].sort(([, a], [, b]) => b - a)[0]?.[0] ?? '';
  }
}
