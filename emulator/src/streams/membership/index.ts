export type { Departure, Group, GroupObserver } from './group.ts';
export type { Application, Member } from './member.ts';
export { Memberships } from './memberships.ts';
export { MembershipRefusal, type MembershipRefusalReason } from './refusal.ts';
