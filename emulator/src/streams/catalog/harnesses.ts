import type { Clock } from '../clock.ts';
import { type Limits, RETENTION_HOURS } from '../limits.ts';
import type { Catalog } from './catalog.ts';
import { type ChangeOptions, Collection, type CreateOptions, type Outcome } from './collection.ts';
import { type Harness, ocid, type Tags } from './resources.ts';
import { newStream } from './streams.ts';

const TOPIC_SUFFIXES = ['config', 'offset', 'status'];

export interface HarnessDetails extends Partial<Tags> {
  name: string;
  compartmentId: string;
}

/** A connect harness gives Kafka Connect the three topics that it keeps its own state in. */
export class Harnesses extends Collection<'harnesses'> {
  constructor(catalog: Catalog, clock: Clock, limits: Limits) {
    super('harnesses', catalog, clock, limits);
  }

  create(details: HarnessDetails, options: CreateOptions = {}): Promise<Outcome<Harness>> {
    return this.add(details, options, (draft) => {
      const { compartmentId } = details;
      this.checkNameIsFree(compartmentId, details.name);
      const harness = this.newResource(ocid('connectharness'), details);
      for (const suffix of TOPIC_SUFFIXES) {
        const resource = this.newResource(ocid('stream'), { name: `${harness.id}-${suffix}`, compartmentId });
        const topic = newStream(resource, harness.id, 1, RETENTION_HOURS.min);
        // Kafka Connect expects compacted topics, which never lose a key's last value.
        topic.settings.retentionSec = 0;
        draft.set('streams', topic.id, topic);
      }
      return harness;
    });
  }

  update(
    id: string,
    { freeformTags, definedTags }: Partial<Tags>,
    options: ChangeOptions = {},
  ): Promise<Outcome<Harness>> {
    return this.amend(id, options, () => ({ freeformTags, definedTags }));
  }

  move(id: string, compartmentId: string, options: ChangeOptions = {}): Promise<Outcome<Harness>> {
    return this.amend(id, options, (harness) => this.movedTo(compartmentId, harness));
  }

  delete(id: string, options: ChangeOptions = {}): Promise<Outcome<Harness>> {
    return this.amend(id, options, (_harness, draft) => {
      for (const topic of this.catalog.streamsIn(id).values()) draft.set('streams', topic.id, undefined);
      return { deletedAtMs: this.clock.now() };
    });
  }
}
