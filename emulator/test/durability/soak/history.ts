import { createHash } from 'node:crypto';

const digestOf = (value: string) => createHash('sha1').update(value).digest('base64');

/** All that the emulator has told its clients, and so has promised to keep. */
export class History {
  /** Each value's digest, by `PARTITION:OFFSET`. */
  readonly messages = new Map<string, string>();
  /** By group, then by partition: the first offset not yet consumed. */
  readonly commits = new Map<string, Map<number, number>>();
  /** By OCID. A stream whose deletion was cut short may be in either state, and is left out. */
  readonly streams = new Map<string, 'ACTIVE' | 'DELETED'>();
  readonly findings: string[] = [];
  /** Acknowledged calls, by kind. */
  readonly counts: Record<string, number> = {};

  count(kind: string) {
    this.counts[kind] = (this.counts[kind] ?? 0) + 1;
  }

  /** A message that was acknowledged to its writer, or shown to a reader. */
  noteMessage(partition: number, offset: number, value: string) {
    const place = `${partition}:${offset}`;
    const digest = digestOf(value);
    if ((this.messages.get(place) ?? digest) !== digest) this.findings.push(`Two values at ${place}`);
    this.messages.set(place, digest);
  }

  noteCommit(group: string, partition: number, nextOffset: number) {
    this.commits.set(group, (this.commits.get(group) ?? new Map()).set(partition, nextOffset));
  }
}
