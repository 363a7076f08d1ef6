import type { MembershipRefusal } from './refusal.ts';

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

export interface Application extends Identity {
  clientId: string;
  clientHost: string;
  sessionTimeoutMs: number;
  rebalanceTimeoutMs: number;
  protocolType: string;
  /** In order of preference. */
  protocols: Protocol[];
}

export interface Admission {
  memberId: string;
  generation: number;
  protocol: string;
  leaderId: string;
  /** For the leader alone, which works out the assignments. */
  members: (Identity & { metadata: Buffer })[];
}

/** A reply that a member is waiting for. */
class Awaited<T> {
  #waiting: { resolve(value: T): void; reject(refusal: MembershipRefusal): void }[] = [];

  get isWaiting(): boolean {
    return this.#waiting.length > 0;
  }

  wait(): Promise<T> {
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  resolve(value: T): void {
    for (const { resolve } of this.#waiting.splice(0)) resolve(value);
  }

  reject(refusal: MembershipRefusal): void {
    for (const { reject } of this.#waiting.splice(0)) reject(refusal);
  }
}

export const NO_ASSIGNMENT: Buffer = Buffer.alloc(0);

export class Member {
  readonly id: string;
  application: Application;
  assignment = NO_ASSIGNMENT;
  readonly joining = new Awaited<Admission>();
  readonly syncing = new Awaited<Buffer>();
  #heardAtMs = 0;
  readonly #onSilence: () => void;
  #sessionTimer: NodeJS.Timeout | undefined;

  constructor(id: string, application: Application, onSilence: () => void) {
    this.id = id;
    this.application = application;
    this.#onSilence = onSilence;
    this.keepAlive();
  }

  get sessionLeftMs(): number {
    return this.#heardAtMs + this.application.sessionTimeoutMs - Date.now();
  }

  /** Restarts the session. It does not run out while the member is waiting for the group. */
  keepAlive(): void {
    this.#heardAtMs = Date.now();
    clearTimeout(this.#sessionTimer);
    this.#sessionTimer = setTimeout(
      () => (this.joining.isWaiting || this.syncing.isWaiting ? this.keepAlive() : this.#onSilence()),
      this.application.sessionTimeoutMs,
    ).unref();
  }

  dismiss(refusal: MembershipRefusal): void {
    clearTimeout(this.#sessionTimer);
    this.joining.reject(refusal);
    this.syncing.reject(refusal);
  }

  metadataFor(protocol: string): Buffer | undefined {
    return this.application.protocols.find(({ name }) => name === protocol)?.metadata;
  }

  /** Takes a new application, and says whether its protocols differ from the last one's. */
  reapply(application: Application): boolean {
    const before = this.application.protocols;
    this.application = application;
    this.keepAlive();
    return (
      before.length !== application.protocols.length ||
      application.protocols.some(
        ({ name, metadata }, rank) => before[rank]?.name !== name || !before[rank].metadata.equals(metadata),
      )
    );
  }
}
