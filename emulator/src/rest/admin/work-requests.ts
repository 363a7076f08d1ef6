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

export function workRequestRoutes(app: FastifyInstance, { service: { catalog }, admit }: RestContext): void {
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
      const entries = entriesOf(catalog.workRequest(request.params.id));
      return {
        items: page(entries, { sortValue: (entry) => entry.timestamp, byDefault: 'DESC' }, query, reply),
      };
    });
  }
}

function view({ id, action, kind, resourceId, compartmentId, finishedAtMs }: WorkRequest) {
  const time = rfc3339(finishedAtMs);
  const resource = {
    entityType: SUBJECTS[kind].replace('_', '').toLowerCase(),
    actionType: `${action.toUpperCase()}D`,
    identifier: resourceId,
    entityUri: `${API_ROOT}${RESOURCE_PATHS[kind]}/${resourceId}`,
  };
  return {
    id,
    operationType: `${action.toUpperCase()}_${SUBJECTS[kind]}`,
    status: 'SUCCEEDED',
    compartmentId,
    resources: [resource],
    percentComplete: 100,
    timeAccepted: time,
    timeStarted: time,
    timeFinished: time,
  };
}

function logOf(workRequest: WorkRequest): { message: string; timestamp: string }[] {
  const { operationType, timeStarted, timeFinished } = view(workRequest);
  return [
    { message: `${operationType} of ${workRequest.resourceId} started`, timestamp: timeStarted },
    { message: `${operationType} of ${workRequest.resourceId} succeeded`, timestamp: timeFinished },
  ];
}
