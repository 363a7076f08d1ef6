import type { Attempt, FailureReason, Service } from '../streams/index.ts';

export interface DeliveryFilter {
  group?: string;
  partition?: number;
  /** Keeps the attempts whose range holds it. */
  offset?: number;
  outcome?: Attempt['outcome'];
  /** Keeps the newest so many. */
  limit?: number;
}

export interface AttemptView extends Omit<Attempt, 'deliveredAtMs' | 'endedAtMs'> {
  deliveredAt: string;
  endedAt?: string;
  /** The reason for a failure, in words. */
  explanation?: string;
}

const EXPLANATIONS: Record<FailureReason, string> = {
  'timed-out': 'The member went silent and timed out before it committed.',
  left: 'The member left the group before it committed.',
  'lost-partition': 'A rebalance took the partition from the member before it committed.',
  'group-reset': 'The group was reset before the member committed.',
  'read-again': 'The group asked for these offsets again before the member committed.',
  replaced: 'A newer consumer took the member’s instance id before it committed.',
  'group-removed': 'The group was deleted, or expired, before the member committed.',
  'commit-dropped': 'The commit was sent, and a fault dropped it.',
  'commit-refused': 'The commit was sent, and a fault or a rate limit refused it.',
  restarted: 'The emulator restarted before the member committed.',
};

/** Oldest first. */
export function listDeliveries(
  service: Service,
  streamId: string,
  filter: DeliveryFilter = {},
): AttemptView[] {
  const attempts = service.deliveries
    .of(service.streams.active(streamId))
    .filter((attempt) => matches(attempt, filter));
  return attempts.slice(Math.max(0, attempts.length - (filter.limit ?? Infinity))).map(attemptView);
}

function matches(attempt: Attempt, filter: DeliveryFilter): boolean {
  const { group = attempt.group, partition = attempt.partition, outcome = attempt.outcome } = filter;
  if (group !== attempt.group || partition !== attempt.partition || outcome !== attempt.outcome) return false;
  const { offset = attempt.firstOffset } = filter;
  return offset >= attempt.firstOffset && offset <= attempt.lastOffset;
}

function attemptView({ deliveredAtMs, endedAtMs, ...attempt }: Attempt): AttemptView {
  return {
    ...attempt,
    deliveredAt: new Date(deliveredAtMs).toISOString(),
    ...(endedAtMs !== undefined && { endedAt: new Date(endedAtMs).toISOString() }),
    ...(attempt.reason && { explanation: EXPLANATIONS[attempt.reason] }),
  };
}
