import { createHash, randomUUID } from 'node:crypto';
import type { Clock } from '../clock.ts';
import { notFound, StreamingError } from '../errors.ts';
import type { Limits } from '../limits.ts';
import type { CatalogTables } from '../stored.ts';
import { type Catalog, type Draft, RETRY_TOKEN_MS } from './catalog.ts';
import { checkName } from './names.ts';
import {
  isActive,
  ocid,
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
}

export interface ChangeOptions {
  /** The change is made only if this is still the resource's etag. */
  ifMatch?: string;
}

const NOUNS = { pools: 'stream pool', streams: 'stream', harnesses: 'connect harness' };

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

  /** Finds a deleted one too. */
  get(id: string): CatalogTables[Kind] {
    const resource = this.catalog.table(this.kind).get(id);
    if (!resource) throw notFound(`There is no ${NOUNS[this.kind]} ${id}.`);
    return resource;
  }

  active(id: string): CatalogTables[Kind] {
    const resource = this.get(id);
    if (!isActive(resource)) throw notFound(`The ${NOUNS[this.kind]} ${id} has been deleted.`);
    return resource;
  }

  protected add(
    details: object,
    { retryToken }: CreateOptions,
    build: (draft: Draft) => CatalogTables[Kind],
  ): Promise<Outcome<CatalogTables[Kind]>> {
    return this.catalog.change((draft) => {
      if (retryToken === undefined) return this.#record(draft, 'create', build(draft));
      const token = `${this.kind}/${retryToken}`;
      const requestDigest = createHash('sha256').update(JSON.stringify(details)).digest('base64url');
      const earlier = this.#earlierOutcome(token, requestDigest);
      if (earlier) return earlier;
      const { resource, workRequestId } = this.#record(draft, 'create', build(draft));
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
      const current = this.active(id);
      if (ifMatch !== undefined && ifMatch !== current.etag) {
        throw new StreamingError('stale-etag', 'The if-match header does not match the current etag');
      }
      const resource = revised(current, changes(current, draft));
      return this.#record(draft, isActive(resource) ? 'update' : 'delete', resource);
    });
  }

  protected newResource(
    id: string,
    details: { name: string; compartmentId: string } & Partial<Tags>,
  ): Resource {
    const { name, compartmentId, freeformTags = {}, definedTags = {} } = details;
    checkName('compartmentId', compartmentId);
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

  protected checkNameIsFree(compartmentId: string, name: string, ownId?: string): void {
    checkName('compartmentId', compartmentId);
    checkName('name', name);
    const isRival = (other: Resource) =>
      other.name === name && other.compartmentId === compartmentId && other.id !== ownId && isActive(other);
    if (this.all().some(isRival)) {
      throw new StreamingError(
        'name-taken',
        `A ${NOUNS[this.kind]} named ${name} already exists in the compartment`,
      );
    }
  }

  #earlierOutcome(token: string, requestDigest: string): Outcome<CatalogTables[Kind]> | undefined {
    const earlier = this.catalog.table('retryTokens').get(token);
    if (!earlier || this.clock.now() - earlier.usedAtMs >= RETRY_TOKEN_MS) return undefined;
    const resource = this.get(earlier.resourceId);
    if (earlier.requestDigest !== requestDigest || !isActive(resource)) {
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
