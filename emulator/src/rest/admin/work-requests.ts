import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import type { ResourceKind, WorkRequest } from '../../streams/catalog/resources.ts';
import { API_ROOT, type RequestById, type RestContext } from '../context.ts';
import { rfc3339 } from '../time.ts';
import { anyCase, validate } from '../validation.ts';
import { page, pageQuery } from './paging.ts';
import { RESOURCE_PATHS } from './resource-routes.ts';

const SUBJECTS: Record<ResourceKind, string> = {
  streams: 'STREAM',
  pools: 'STREAM_POOL',
  harnesses: 'CONNECT_HARNESS',
};

const entriesQuery = pageQuery.extend({ sortBy: anyCase(['TIMEACCEPTED']).optional() });
const listQuery = entriesQuery.extend({
  compartmentId: z.string().optional(),
  workRequestId: z.string().optional(),
  resourceId: z.string().optional(),
});

export function workRequestRoutes(app: FastifyInstance, { service, admit }: RestContext): void {
  const { catalog, creations, clock } = service;

  function view(workRequest: WorkRequest): View {
    const { action, resourceId, finishedAtMs } = workRequest;
    const readyAtMs = action === 'create' ? creations.readyAtMs(resourceId) : undefined;
    if (readyAtMs === undefined) return viewOf(workRequest, finishedAtMs);
    return viewOf(workRequest, clock.now() < readyAtMs ? undefined : readyAtMs);
  }

  app.get('/workRequests', async (request, reply) => {
    await admit(request, { operation: 'admin' });
    const query = validate(listQuery, request.query);
    const matches = ({ id, compartmentId, resourceId }: WorkRequest) =>
      (query.workRequestId ?? id) === id &&
      (query.compartmentId ?? compartmentId) === compartmentId &&
      (query.resourceId ?? resourceId) === resourceId;
    const all = [...catalog.table('workRequests').values()];
    const items = page(
      all,
      { sortValue: (each) => each.finishedAtMs, byDefault: 'DESC', matches },
      query,
      reply,
    );
    return { items: items.map(view) };
  });

  app.get('/workRequests/:id', async (request: RequestById) => {
    await admit(request, { operation: 'admin' });
    return view(catalog.workRequest(request.params.id));
  });

  // A change that cannot be made is refused before it has a work request, so none has errors.
  for (const [path, entriesOf] of Object.entries({ logs: logOf, errors: () => [] })) {
    app.get(`/workRequests/:id/${path}`, async (request: RequestById, reply) => {
      await admit(request, { operation: 'admin' });
      const query = validate(entriesQuery, request.query);
      const entries = entriesOf(view(catalog.workRequest(request.params.id)));
      return {
        items: page(entries, { sortValue: (entry) => entry.timestamp, byDefault: 'DESC' }, query, reply),
      };
    });
  }
}

type View = ReturnType<typeof viewOf>;

/** With no `endedAtMs` it is in progress. */
function viewOf(
  { id, action, kind, resourceId, compartmentId, finishedAtMs }: WorkRequest,
  endedAtMs?: number,
) {
  const isDone = endedAtMs !== undefined;
  const resource = {
    // Terraform's provider looks for `stream_pool` and `connect_harness`, with their underscores.
    entityType: SUBJECTS[kind].toLowerCase(),
    actionType: isDone ? `${action.toUpperCase()}D` : 'IN_PROGRESS',
    identifier: resourceId,
    entityUri: `${API_ROOT}${RESOURCE_PATHS[kind]}/${resourceId}`,
  };
  return {
    id,
    operationType: `${action.toUpperCase()}_${SUBJECTS[kind]}`,
    status: isDone ? 'SUCCEEDED' : 'IN_PROGRESS',
    compartmentId,
    resources: [resource] as const,
    percentComplete: isDone ? 100 : 0,
    timeAccepted: rfc3339(finishedAtMs),
    timeStarted: rfc3339(finishedAtMs),
    timeFinished: isDone ? rfc3339(endedAtMs) : undefined,
  };
}

function logOf({ operationType, resources, timeStarted, timeFinished }: View) {
  const subject = `${operationType} of ${resources[0].identifier}`;
  const started = { message: `${subject} started`, timestamp: timeStarted };
  return timeFinished ? [started, { message: `${subject} succeeded`, timestamp: timeFinished }] : [started];
}
