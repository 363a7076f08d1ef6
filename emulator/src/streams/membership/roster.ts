import { randomUUID } from 'node:crypto';
import type { Application, Identity, Member } from './member.ts';
import { MembershipRefusal } from './refusal.ts';

export const MAX_GROUP_MEMBERS = 2000;
const MAX_ID_PREFIX_LENGTH = 255;

/** Who is in a group, and what they can agree on. */
export class Roster {
  readonly #members = new Map<string, Member>();
  /** Ids that were handed out and not yet used, with the time at which each lapses. */
  readonly #invitations = new Map<string, number>();

  get members(): Member[] {
    return [...this.#members.values()];
  }

  get isEmpty(): boolean {
    return this.#members.size === 0;
  }

  /** Members, and those invited who may still come. */
  headcount(): number {
    const nowMs = Date.now();
    for (const [id, lapsesAtMs] of this.#invitations) if (lapsesAtMs < nowMs) this.#invitations.delete(id);
    return this.#members.size + this.#invitations.size;
  }

  invite({ instanceId, clientId, sessionTimeoutMs }: Application): string {
    if (this.headcount() >= MAX_GROUP_MEMBERS) {
      throw new MembershipRefusal('too-many', `A group holds at most ${MAX_GROUP_MEMBERS} members.`);
    }
    const id = `${(instanceId ?? clientId).slice(0, MAX_ID_PREFIX_LENGTH)}-${randomUUID()}`;
    this.#invitations.set(id, Date.now() + sessionTimeoutMs);
    return id;
  }

  /** Uses up the invitation, if there is one. */
  redeem(memberId: string): boolean {
    return this.#invitations.delete(memberId);
  }

  add(member: Member): void {
    this.#members.set(member.id, member);
  }

  remove(member: Member): void {
    this.#members.delete(member.id);
  }

  find(memberId: string): Member | undefined {
    return this.#members.get(memberId);
  }

  holderOf(instanceId: string | null): Member | undefined {
    return instanceId === null
      ? undefined
      : this.members.find((m) => m.application.instanceId === instanceId);
  }

  identify({ memberId, instanceId }: Identity): Member {
    const member = this.#members.get(memberId);
    if (member && (instanceId === null || instanceId === member.application.instanceId)) return member;
    if (this.holderOf(instanceId)) {
      throw new MembershipRefusal(
        'fenced-instance',
        `A newer consumer has group.instance.id "${instanceId}".`,
      );
    }
    throw new MembershipRefusal(
      'unknown-member',
      `"${memberId}" is not in the group: it left or timed out, or the emulator restarted. It must join again.`,
    );
  }

  requireCompatible({ protocolType, protocols, memberId, instanceId }: Application): void {
    const replaced = this.holderOf(instanceId);
    const others = this.members.filter((member) => member.id !== memberId && member !== replaced);
    const sameType = protocolType !== '' && others.every((m) => m.application.protocolType === protocolType);
    if (sameType && protocols.some(({ name }) => others.every((member) => member.metadataFor(name)))) return;
    throw new MembershipRefusal(
      'inconsistent-protocol',
      `The group's other members share none of this one's assignment strategies (${protocols.map(({ name }) => name).join(', ')}).`,
    );
  }

  /** Each member votes for its favourite among the protocols that all of them support. */
  electProtocol(): string {
    const { members } = this;
    const offered = members[0]?.application.protocols.map(({ name }) => name) ?? [];
    const votes = new Map(
      offered.filter((name) => members.every((m) => m.metadataFor(name))).map((name) => [name, 0]),
    );
    for (const { application } of members) {
      const favourite = application.protocols.find(({ name }) => votes.has(name))?.name ?? '';
      votes.set(favourite, (votes.get(favourite) ?? 0) + 1);
    }
    return [...votes].sort(([, a], [, b]) => b - a)[0]?.[0] ?? '';
  }
}
