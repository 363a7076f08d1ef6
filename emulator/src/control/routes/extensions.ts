import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { parsed, StreamingError } from '../../streams/index.ts';
import { listDeliveries } from '../deliveries.ts';
import { getHead, listHeads } from '../heads.ts';
import { type ById, type Controlled, digits } from './route.ts';

const headsQuery = z.strictObject({ limit: digits.optional(), page: z.string().optional() });
const keyQuery = z.strictObject({ encoding: z.enum(['utf8', 'base64', 'hex']).default('utf8') });
const keyBody = z.strictObject({ key: z.base64() });
const KEY_PATTERNS = { utf8: /^/, base64: /^[\w+/-]*={0,2}$/, hex: /^(?:[\da-f]{2})*$/i };

const deliveriesQuery = z.strictObject({
  group: z.string().optional(),
  partition: digits.optional(),
  offset: digits.optional(),
  outcome: z.enum(['pending', 'succeeded', 'failed']).optional(),
  limit: digits.optional(),
});

/** A stream's own settings, and the heads and delivery log that they switch on. */
export function extensionRoutes(app: FastifyInstance, { service }: Controlled): void {
  app.get('/streams', () => service.settings.list());

  app.get<ById>('/streams/:id/settings', ({ params }) => service.settings.get(params.id));

  app.patch<ById>('/streams/:id/settings', ({ params, body }) => service.settings.patch(params.id, body));

  app.get<ById>('/streams/:id/heads', async ({ params, query }, reply) => {
    const { heads, nextPage } = await listHeads(service, params.id, parsed(headsQuery, query));
    if (nextPage !== undefined) reply.header('opc-next-page', nextPage);
    return heads;
  });

  // A wildcard, since the router would limit a parameter's length.
  app.get<{ Params: { id: string; '*': string } }>('/streams/:id/heads/*', ({ params, query }) => {
    const { encoding } = parsed(keyQuery, query);
    const key = params['*'];
    if (!KEY_PATTERNS[encoding].test(key)) throw new StreamingError('invalid', `The key is not ${encoding}`);
    return getHead(service, params.id, Buffer.from(key, encoding));
  });

  // The `open` profile takes keys that no URL can hold.
  app.post<ById>('/streams/:id/head', ({ params, body }) =>
    getHead(service, params.id, Buffer.from(parsed(keyBody, body).key, 'base64')),
  );

  app.get<ById>('/streams/:id/deliveries', ({ params, query }) =>
    listDeliveries(service, params.id, parsed(deliveriesQuery, query)),
  );
}
