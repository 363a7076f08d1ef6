import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { DEFAULT_COMPARTMENT_ID, parsed } from '../../streams/index.ts';
import { groupDetail } from '../figures.ts';
import { lossesFrom, lossQuery } from '../losses.ts';
import { overviewOf } from '../overview.ts';
import { type ById, type Controlled, digits } from './route.ts';

const newPool = z.strictObject({ name: z.string() });
const newStream = z.strictObject({
  poolId: z.string(),
  name: z.string(),
  partitions: z.number().default(1),
  retentionInHours: z.number().optional(),
});
const groupsQuery = z.strictObject({ from: digits.optional(), limit: digits.optional() });
const position = z.discriminatedUnion('type', [
  z.strictObject({ type: z.enum(['TRIM_HORIZON', 'LATEST']) }),
  z.strictObject({ type: z.literal('AT_TIME'), timeMs: z.int() }),
]);
const groupReset = z.strictObject({ group: z.string(), position });

/** For the console, which must go on working while a fault or a rate limit blocks OCI's API. */
export function resourceRoutes(app: FastifyInstance, { service }: Controlled): void {
  const { pools, streams, groups } = service;

  app.get('/overview', () => overviewOf(service));

  app.post('/losses', ({ body }) => lossesFrom(service, parsed(lossQuery, body)));

  app.delete('/refusals', (_, reply) => {
    service.refusals.clear();
    return reply.code(204).send();
  });

  app.post('/pools', async ({ body }) => {
    const { resource } = await pools.create({
      ...parsed(newPool, body),
      compartmentId: DEFAULT_COMPARTMENT_ID,
    });
    return { id: resource.id };
  });

  app.delete<ById>('/pools/:id', async ({ params }, reply) => {
    await pools.delete(params.id);
    return reply.code(204).send();
  });

  app.post('/streams', async ({ body }) => {
    const { resource } = await streams.create(parsed(newStream, body));
    return service.settings.get(resource.id);
  });

  app.delete<ById>('/streams/:id', async ({ params }, reply) => {
    await streams.delete(params.id);
    return reply.code(204).send();
  });

  app.get<ById>('/streams/:id/groups', ({ params, query }) => {
    const stream = streams.active(params.id);
    const { from = 0, limit = Infinity } = parsed(groupsQuery, query);
    return groups
      .namesOn(stream)
      .slice(from, from + limit)
      .map((name) => groupDetail(service, stream, name));
  });

  app.post<ById>('/streams/:id/offsets', ({ params, body }) =>
    groups.offsetsAt(streams.active(params.id), parsed(position, body)),
  );

  app.post<ById>('/streams/:id/group-reset', async ({ params, body }, reply) => {
    const { group, position } = parsed(groupReset, body);
    await groups.reset(streams.active(params.id), group, position);
    return reply.code(204).send();
  });
}
