import type { Fault, Operation } from '../api.ts';

export interface FaultKind {
  title: string;
  about: string;
  /** The one number that the switch lets the user set. */
  amount?: { field: string; label: string; initial?: number };
  /** It applies to one operation, whatever is chosen for the others. */
  hasOwnOperation?: boolean;
}

export const FAULT_KINDS: Record<Fault['kind'], FaultKind> = {
  latency: {
    title: 'Latency',
    about: 'Replies come late.',
    amount: { field: 'delayMs', label: 'Delay in ms', initial: 500 },
  },
  error: {
    title: 'Errors',
    about: 'REST answers with this status, and Kafka with a storage error.',
    amount: { field: 'status', label: 'HTTP status', initial: 503 },
  },
  throttle: {
    title: 'Throttling',
    about: 'REST answers 429, and Kafka clients are held back.',
    amount: { field: 'throttleMs', label: 'Hold in ms', initial: 1000 },
  },
  disconnect: {
    title: 'Closed connections',
    about: 'A connection is closed at its next request, or once it is this old.',
    amount: { field: 'everyMs', label: 'Age in ms' },
  },
  'lose-reply': {
    title: 'Lost replies',
    about: 'A write is stored but its reply is lost, so a retry makes a duplicate.',
  },
  'drop-commit': {
    title: 'Dropped commits',
    about: 'A commit is acknowledged and not stored.',
    hasOwnOperation: true,
  },
  'offset-gap': {
    title: 'Gaps in offsets',
    about: 'Each write skips some offsets, as writes on OCI may.',
    amount: { field: 'size', label: 'Offsets skipped', initial: 10 },
    hasOwnOperation: true,
  },
};

export const OPERATION_NAMES: Record<Operation, string> = {
  put: 'Writes',
  get: 'Reads',
  commit: 'Commits',
  heartbeat: 'Heartbeats',
  cursor: 'Cursors',
  group: 'Group calls',
  admin: 'Admin calls',
  metadata: 'Metadata',
};

export function amountOf(fault: Fault): number | undefined {
  const field = FAULT_KINDS[fault.kind].amount?.field;
  return field === undefined ? undefined : Reflect.get(fault, field);
}
