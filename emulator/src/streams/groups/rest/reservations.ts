import { StreamingError } from '../../errors.ts';
import type { Consumer } from '../consumers.ts';

const MAX_INSTANCES = 1000;

/** Partitions that a rebalance took from a live instance. */
interface Loss {
  instance: string;
  partitions: number[];
}

/** Which instance of one group reads which partition. As on OCI, only a request brings a rebalance. */
export class Reservations {
  /** When each instance times out, in order of joining. */
  readonly #deadlinesMs = new Map<string, number>();
  /** A name stays here after its instance times out, until another takes the partition. */
  readonly #owners: (string | undefined)[];

  constructor(partitionCount: number) {
    this.#owners = Array.from({ length: partitionCount }, () => undefined);
  }

  /** The partition's latest owner, even one that has timed out. Nobody, after a restart. */
  lastOwner(partition: number): string | undefined {
    return this.#owners[partition];
  }

  isLive(instance: string, nowMs: number): boolean {
    return (this.#deadlinesMs.get(instance) ?? 0) > nowMs;
  }

  members(nowMs: number): Consumer[] {
    const shares = this.#shares();
    return [...this.#deadlinesMs]
      .filter(([name]) => this.isLive(name, nowMs))
      .map(([name, reservedUntilMs]) => ({
        name,
        via: 'rest',
        partitions: shares.get(name) ?? [],
        reservedUntilMs,
      }));
  }

  /** Removes the instances that have timed out, and names them. */
  expire(nowMs: number): string[] {
    const expired = [...this.#deadlinesMs.keys()].filter((instance) => !this.isLive(instance, nowMs));
    for (const instance of expired) this.#deadlinesMs.delete(instance);
    return expired;
  }

  /** Joins or extends, and rebalances. Call `expire` first. */
  renew(instance: string, untilMs: number): { partitions: number[]; losses: Loss[] } {
    if (this.#deadlinesMs.size >= MAX_INSTANCES && !this.#deadlinesMs.has(instance)) {
      throw new StreamingError('over-quota', `A group is limited to ${MAX_INSTANCES} live instances`);
    }
    this.#deadlinesMs.set(instance, untilMs);
    const losses = this.#rebalance();
    return { partitions: this.#shares().get(instance) ?? [], losses };
  }

  /** Evens the shares to within one, and moves as few partitions as that allows. */
  #rebalance(): Loss[] {
    const largestFirst = [...this.#shares()].sort(([, a], [, b]) => b.length - a.length);
    const smallShare = Math.floor(this.#owners.length / largestFirst.length);
    const largeShareCount = this.#owners.length % largestFirst.length;
    const quota = (rank: number) => smallShare + (rank < largeShareCount ? 1 : 0);

    const losses = largestFirst
      .map(([instance, share], rank) => ({ instance, partitions: share.splice(quota(rank)) }))
      .filter(({ partitions }) => partitions.length > 0);
    const kept = new Set(largestFirst.flatMap(([, share]) => share));
    const free = [...this.#owners.keys()].filter((partition) => !kept.has(partition));
    for (const [rank, [instance, share]] of largestFirst.entries()) {
      for (const partition of free.splice(0, quota(rank) - share.length)) this.#owners[partition] = instance;
    }
    return losses;
  }

  #shares(): Map<string, number[]> {
    const shares = new Map<string, number[]>([...this.#deadlinesMs.keys()].map((instance) => [instance, []]));
    for (const [partition, owner] of this.#owners.entries()) if (owner) shares.get(owner)?.push(partition);
    return shares;
  }
}
