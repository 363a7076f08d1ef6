import type { CoordinatorRefusal } from './refusal.ts';

/** A way to share out partitions that a member supports. Only the members understand `metadata`. */
export interface Protocol {
  name: string;
  metadata: Buffer;
}

/** Who a request says it is from. A static member also has an instance id, which outlives its process. */
export interface Identity {
  memberId: string;
  instanceId: string | null;
}

/** A member's claim to belong to one generation of its group. */
export interface Claim extends Identity {
  generation: number;
}

export interface Connection {
  readonly isEnded: boolean;
}

export interface JoinRequest extends Identity {
  connection: Connection;
  clientId: string;
  clientHost: string;
  sessionTimeoutMs: number;
  rebalanceTimeoutMs: number;
  protocolType: string;
  /** In order of preference. */
  protocols: Protocol[];
  /** What a consumer subscribes to. */
  topics: string[];
}

export interface JoinResult {
  memberId: string;
  generation: number;
  protocol: string;
  leaderId: string;
  /** For the leader alone, which works out the assignments. */
  members: (Identity & { metadata: Buffer })[];
}

/** A reply that a member is waiting for. */
class Awaited<T> {
  #waiting: { resolve(value: T): void; reject(refusal: CoordinatorRefusal): void }[] = [];

  get isWaiting(): boolean {
    return this.#waiting.length > 0;
  }

  wait(): Promise<T> {
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  resolve(value: T): void {
    for (const { resolve } of this.#waiting.splice(0)) resolve(value);
  }

  reject(refusal: CoordinatorRefusal): void {
    for (const { reject } of this.#waiting.splice(0)) reject(refusal);
  }
}

/** What the leader gave a member: the bytes to pass on, and the partitions that they name. */
export interface Assignment {
  bytes: Buffer;
  topics: { name: string; partitions: number[] }[];
}

export const NO_ASSIGNMENT: Assignment = { bytes: Buffer.alloc(0), topics: [] };

export class Member {
  readonly id: string;
  joinRequest: JoinRequest;
  assignment = NO_ASSIGNMENT;
  readonly joining = new Awaited<JoinResult>();
  readonly syncing = new Awaited<Assignment>();
  #heardAtMs = 0;
  readonly #onSilence: () => void;
  #sessionTimer: NodeJS.Timeout | undefined;

  constructor(id: string, joinRequest: JoinRequest, onSilence: () => void) {
    this.id = id;
    this.joinRequest = joinRequest;
    this.#onSilence = onSilence;
    this.keepAlive();
  }

  get sessionLeftMs(): number {
    return this.#heardAtMs + this.joinRequest.sessionTimeoutMs - Date.now();
  }

  /** Restarts the session. It does not run out while the member is waiting for the group. */
  keepAlive(): void {
    this.#heardAtMs = Date.now();
    clearTimeout(this.#sessionTimer);
    this.#sessionTimer = setTimeout(
      () => (this.joining.isWaiting || this.syncing.isWaiting ? this.keepAlive() : this.#onSilence()),
      this.joinRequest.sessionTimeoutMs,
    ).unref();
  }

  dismiss(refusal: CoordinatorRefusal): void {
    clearTimeout(this.#sessionTimer);
    this.joining.reject(refusal);
    this.syncing.reject(refusal);
  }

  partitionsOf(topic: string): number[] {
    return this.assignment.topics.find(({ name }) => name === topic)?.partitions ?? [];
  }

  metadataFor(protocol: string): Buffer | undefined {
    return this.joinRequest.protocols.find(({ name }) => name === protocol)?.metadata;
  }

  /** Takes a new request, and says whether its protocols differ from the last one's. */
  rejoin(joinRequest: JoinRequest): boolean {
    const before = this.joinRequest.protocols;
    this.joinRequest = joinRequest;
    this.keepAlive();
    return (
      before.length !== joinRequest.protocols.length ||
      joinRequest.protocols.some(
        ({ name, metadata }, rank) => before[rank]?.name !== name || !before[rank].metadata.equals(metadata),
      )
    );
  }
}
