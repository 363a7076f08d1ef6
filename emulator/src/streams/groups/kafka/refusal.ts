import { StreamingError } from '../../errors.ts';

export type CoordinatorRefusalReason =
  | 'invalid-group-id'
  | 'invalid-session-timeout'
  | 'inconsistent-protocol'
  | 'unknown-member'
  | 'fenced-instance'
  | 'stale-generation'
  | 'rebalancing'
  | 'too-many';

export class CoordinatorRefusal extends StreamingError {
  constructor(
    readonly reason: CoordinatorRefusalReason,
    explanation: string,
  ) {
    super('conflict', explanation);
  }
}
