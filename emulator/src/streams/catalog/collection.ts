import { createHash, randomUUID } from 'node:crypto';
import type { Via } from '../admission/call.ts';
import type { Clock } from '../clock.ts';
import { notFound, StreamingError } from '../errors.ts';
import type { Limits } from '../limits.ts';
import type { CatalogTables } from '../stored.ts';
import { type Catalog, type Draft, RETRY_TOKEN_MS } from './catalog.ts';
import { checkName } from './names.ts';
import {
  isActive,
  ocid,
  RESOURCE_NOUNS,
  type Resource,
  type ResourceKind,
  type Tags,
  type WorkRequest,
} from './resources.ts';

export interface Outcome<R> {
  resource: R;
  workRequestId: string;
}

export interface CreateOptions {
  /** A repeat of the request with the same token gives the first outcome. */
  retryToken?: string;
  /** The OCID to use, in place of a random one. */
  id?: string;
  /** The protocol that asks. Only then does the creation meet faults. */
  via?: Via;
}

export interface ChangeOptions {
  /** The change is made only if this is still the resource's etag. */
  ifMatch?: string;
}

/** What pools, streams and harnesses share: look-up, etags, retry tokens and work requests. */
export abstract class Collection<Kind extends ResourceKind> {
  constructor(
    private readonly kind: Kind,
    protected readonly catalog: Catalog,
    protected readonly clock: Clock,
    protected readonly limits: Limits,
  ) {}

  /** Oldest first, deleted ones too. */
  all(): CatalogTables[Kind][] {
    return [...this.catalog.table(this.kind).values()];
  }

  /** As `all`, but only those of this name. */
  named(name: string): CatalogTables[Kind][] {
    const named = this.catalog.lookup.named(this.kind, name) as CatalogTables[Kind][];
    return named.sort((a, b) => a.createdAtMs - b.createdAtMs);
  }

  /** Finds a deleted one too. */
  get(id: string): CatalogTables[Kind] {
    const resource = this.catalog.table(this.kind).get(id);
    if (!resource) throw notFound(`There is no ${RESOURCE_NOUNS[this.kind]} ${id}.`);
    return resource;
  }

  active(id: string): CatalogTables[Kind] {
    const resource = this.get(id);
    if (!isActive(resource)) throw notFound(`The ${RESOURCE_NOUNS[this.kind]} ${id} has been deleted.`);
    return resource;
  }

  /** Active, and no longer being created. */
  ready(id: string): CatalogTables[Kind] {
    const resource = this.active(id);
    if (!this.catalog.creations.isPending(resource)) return resource;
    throw new StreamingError(
      'conflict',
      `The ${RESOURCE_NOUNS[this.kind]} ${resource.name} is still being created`,
    );
  }

  protected add(
    details: object,
    { retryToken, via }: CreateOptions,
    build: (draft: Draft) => CatalogTables[Kind],
  ): Promise<Outcome<CatalogTables[Kind]>> {
    return this.catalog.change((draft) => {
      const create = () => {
        const resource = build(draft);
        if (via) this.catalog.creations.begin(resource, via);
        return this.#record(draft, 'create', resource);
      };
      if (retryToken === undefined) return create();
      const token = `${this.kind}/${retryToken}`;
      const requestDigest = createHash('sha256').update(JSON.stringify(details)).digest('base64url');
      const earlier = this.#earlierOutcome(token, requestDigest);
      if (earlier) return earlier;
      const { resource, workRequestId } = create();
      const usedAtMs = this.clock.now();
      draft.set('retryTokens', token, { requestDigest, resourceId: resource.id, workRequestId, usedAtMs });
      return { resource, workRequestId };
    });
  }

  /** `changes` returns the fields to replace. One that is undefined stays as it is. */
  protected amend(
    id: string,
    { ifMatch }: ChangeOptions,
    changes: (current: CatalogTables[Kind], draft: Draft) => Partial<CatalogTables[Kind]>,
  ): Promise<Outcome<CatalogTables[Kind]>> {
    return this.catalog.change((draft) => {
      const current = this.ready(id);
      if (ifMatch !== undefined && ifMatch !== current.etag) {
        throw new StreamingError('stale-etag', 'The if-match header does not match the current etag');
      }
      const resource = revised(current, changes(current, draft));
      return this.#record(draft, isActive(resource) ? 'update' : 'delete', resource);
    });
  }

  /** The checked fields of a pool or harness that moves. */
  protected movedTo(compartmentId: string, { id, name }: Resource): Pick<Resource, 'compartmentId'> {
    checkName('compartmentId', compartmentId);
    this.checkNameIsFree(compartmentId, name, id);
    return { compartmentId };
  }

  protected newResource(
    id: string,
    details: { name: string; compartmentId: string } & Partial<Tags>,
  ): Resource {
    const { name, compartmentId, freeformTags = {}, definedTags = {} } = details;
    checkName('compartmentId', compartmentId);
    checkName('name', name);
    return {
      id,
      name,
      compartmentId,
      freeformTags,
      definedTags,
      etag: randomUUID(),
      createdAtMs: this.clock.now(),
    };
  }

  /** A stream's owner is its pool. A pool's or a harness's is its compartment. */
  protected checkNameIsFree(ownerId: string, name: string, ownId?: string): void {
    const rival = this.holderOf(ownerId, name);
    if (!rival || rival.id === ownId) return;
    const owner = this.kind === 'streams' ? RESOURCE_NOUNS.pools : 'compartment';
    throw new StreamingError(
      'name-taken',
      `A ${RESOURCE_NOUNS[this.kind]} named ${name} already exists in the ${owner}`,
    );
  }

  protected holderOf(ownerId: string, name: string): Pick<Resource, 'id'> | undefined {
    return this.catalog.lookup.ownedBy(this.kind, ownerId).get(name);
  }

  #earlierOutcome(token: string, requestDigest: string): Outcome<CatalogTables[Kind]> | undefined {
    const earlier = this.catalog.table('retryTokens').get(token);
    if (!earlier || this.clock.now() - earlier.usedAtMs >= RETRY_TOKEN_MS) return undefined;
    const resource = this.catalog.table(this.kind).get(earlier.resourceId);
    if (earlier.requestDigest !== requestDigest || !resource || !isActive(resource)) {
      throw new StreamingError(
        'conflict',
        'The retry token was used for another request, or its resource is deleted',
      );
    }
    return { resource, workRequestId: earlier.workRequestId };
  }

  #record(
    draft: Draft,
    action: WorkRequest['action'],
    resource: CatalogTables[Kind],
  ): Outcome<CatalogTables[Kind]> {
    const id = ocid('streamingworkrequest');
    const { id: resourceId, compartmentId } = resource;
    const finishedAtMs = this.clock.now();
    draft.set(this.kind, resourceId, resource);
    draft.set('workRequests', id, { id, action, kind: this.kind, resourceId, compartmentId, finishedAtMs });
    return { resource, workRequestId: id };
  }
}

/** The object with each of `changes` that is not undefined. */
export function overlaid<T extends object>(object: T, changes: Partial<T> = {}): T {
  return {
    ...object,
    ...Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined)),
  };
}

export function revised<R extends Resource>(resource: R, changes: Partial<R>): R {
  return { ...overlaid(resource, changes), etag: randomUUID() };
}
