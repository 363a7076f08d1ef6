import { randomUUID } from 'node:crypto';
import type { Clock } from '../clock.ts';
import { StreamingError } from '../errors.ts';
import { type Limits, RETENTION_HOURS } from '../limits.ts';
import type { Catalog, Draft } from './catalog.ts';
import { type ChangeOptions, Collection, type CreateOptions, type Outcome } from './collection.ts';
import { checkRange, checkStreamName } from './names.ts';
import type { Pools } from './pools.ts';
import { isHarnessTopic, ocid, type Pool, type Resource, type Stream, type Tags } from './resources.ts';

/** What librdkafka's tests, and most others, expect of a topic that a test broker makes by itself. */
const OPEN_PROFILE_PARTITIONS = 4;

export interface StreamDetails extends Partial<Tags> {
  name: string;
  partitions: number;
  retentionInHours?: number;
  /** Exactly one of these two. A compartment stands for its default pool. */
  poolId?: string;
  compartmentId?: string;
}

export class Streams extends Collection<'streams'> {
  constructor(
    catalog: Catalog,
    clock: Clock,
    limits: Limits,
    private readonly pools: Pools,
  ) {
    super('streams', catalog, clock, limits);
  }

  /** Leaves out the harnesses' topics, which are not resources. */
  override all(): Stream[] {
    return super.all().filter((stream) => !isHarnessTopic(stream));
  }

  /** What a Kafka client of the pool sees: its streams, and the topics of its compartment's harnesses. */
  topicsOf(pool: Pool): Stream[] {
    return this.#topicOwners(pool).flatMap((id) => [...this.catalog.streamsIn(id).values()]);
  }

  findTopic(pool: Pool, name: string): Stream | undefined {
    return (
      this.catalog.streamsIn(pool.id).get(name) ?? this.topicsOf(pool).find((topic) => topic.name === name)
    );
  }

  /** What a topic gets when a Kafka client does not say. */
  topicDefaults(pool: Pool): { partitions: number; retentionInHours: number } {
    const { autoCreateTopicsEnable, numPartitions, logRetentionHours } = pool.kafkaSettings;
    const followsPool = autoCreateTopicsEnable || this.limits.profile === 'oci';
    return {
      partitions: followsPool ? numPartitions : OPEN_PROFILE_PARTITIONS,
      retentionInHours: logRetentionHours,
    };
  }

  /** Makes a topic that a Kafka client has asked for, if the pool or the profile allows that. */
  async autoCreate(pool: Pool, name: string): Promise<Stream | undefined> {
    if (!pool.kafkaSettings.autoCreateTopicsEnable && this.limits.profile === 'oci') return undefined;
    try {
      return (await this.create({ name, poolId: pool.id, ...this.topicDefaults(pool) })).resource;
    } catch (error) {
      // Another client asked first.
      if (error instanceof StreamingError && error.kind === 'name-taken') return this.findTopic(pool, name);
      throw error;
    }
  }

  /** Throws what `create` would, and stores nothing. */
  checkNew(pool: Pool, { name, partitions, retentionInHours = RETENTION_HOURS.min }: StreamDetails): void {
    checkStreamName('name', name);
    checkRange('partitions', partitions, { min: 1, max: 2 ** 31 - 1 });
    checkRange('retentionInHours', retentionInHours, RETENTION_HOURS);
    this.checkNameIsFreeIn(pool.id, name);
    const inUse = this.catalog
      .activeStreams()
      .reduce((sum, stream) => sum + (isHarnessTopic(stream) ? 0 : stream.partitions), 0);
    if (inUse + partitions > this.limits.partitionsInAll) {
      throw new StreamingError(
        'over-quota',
        'You exceed the number of allowed partitions',
        `A tenancy may have ${this.limits.partitionsInAll} partitions. ${inUse} are in use, and ${name} asks for ${partitions}.`,
      );
    }
  }

  checkNameIsFreeIn(poolId: string, name: string): void {
    if (this.catalog.streamsIn(poolId).has(name)) {
      throw new StreamingError('name-taken', `A stream named ${name} already exists in the stream pool`);
    }
  }

  create(details: StreamDetails, options: CreateOptions = {}): Promise<Outcome<Stream>> {
    return this.add(details, options, (draft) => {
      const pool = this.#poolFor(details, draft);
      this.checkNew(pool, details);
      const resource = this.newResource(options.id ?? ocid('stream'), {
        ...details,
        compartmentId: pool.compartmentId,
      });
      return newStream(
        resource,
        pool.id,
        details.partitions,
        details.retentionInHours ?? RETENTION_HOURS.min,
      );
    });
  }

  /** On OCI only the pool and the tags can change. */
  update(
    id: string,
    changes: Partial<Tags> & { poolId?: string },
    options: ChangeOptions = {},
  ): Promise<Outcome<Stream>> {
    const { poolId, freeformTags, definedTags } = changes;
    return this.amend(id, options, (stream) => ({
      ...this.#placeIn(this.pools.active(poolId ?? stream.poolId), stream),
      freeformTags,
      definedTags,
    }));
  }

  /** It lands in the compartment's default pool. */
  move(id: string, compartmentId: string, options: ChangeOptions = {}): Promise<Outcome<Stream>> {
    return this.amend(id, options, (stream, draft) =>
      this.#placeIn(this.pools.defaultOf(compartmentId, draft), stream),
    );
  }

  delete(id: string, options: ChangeOptions = {}): Promise<Outcome<Stream>> {
    return this.amend(id, options, (stream) => {
      if (isHarnessTopic(stream)) {
        throw new StreamingError('invalid', `${stream.name} belongs to a connect harness, and goes with it`);
      }
      return { deletedAtMs: this.clock.now() };
    });
  }

  #topicOwners(pool: Pool): string[] {
    const harnesses = [...this.catalog.table('harnesses').values()];
    return [pool, ...harnesses.filter((harness) => harness.compartmentId === pool.compartmentId)].map(
      ({ id }) => id,
    );
  }

  #poolFor({ poolId, compartmentId }: StreamDetails, draft: Draft): Pool {
    if (poolId !== undefined && compartmentId === undefined) return this.pools.active(poolId);
    if (compartmentId !== undefined && poolId === undefined)
      return this.pools.defaultOf(compartmentId, draft);
    throw new StreamingError('invalid', 'Exactly one of compartmentId and streamPoolId must be given');
  }

  #placeIn(pool: Pool, stream: Stream): Pick<Stream, 'poolId' | 'compartmentId'> {
    if (pool.id !== stream.poolId) this.checkNameIsFreeIn(pool.id, stream.name);
    return { poolId: pool.id, compartmentId: pool.compartmentId };
  }
}

/** Its settings make it behave exactly as on OCI. */
export function newStream(
  resource: Resource,
  poolId: string,
  partitions: number,
  retentionInHours: number,
): Stream {
  return {
    ...resource,
    uuid: randomUUID(),
    poolId,
    partitions,
    retentionInHours,
    settings: {
      segmentOffsets: 1_000_000,
      retentionSec: retentionInHours * 3600,
      mayDropUncommitted: true,
      idempotencyKeySec: 86_400,
      emptyHeadSec: null,
      deliveryLog: 'off',
    },
  };
}
