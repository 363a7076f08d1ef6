import { StreamingError } from '../errors.ts';

export type MembershipRefusalReason =
  | 'invalid-group-id'
  | 'invalid-session-timeout'
  | 'inconsistent-protocol'
  | 'unknown-member'
  | 'fenced-instance'
  | 'stale-generation'
  | 'rebalancing'
  | 'too-many';

export class MembershipRefusal extends StreamingError {
  constructor(
    readonly reason: MembershipRefusalReason,
    explanation: string,
  ) {
    super('conflict', explanation);
  }
}
