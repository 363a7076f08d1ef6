import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { parsed } from '../../streams/index.ts';
import { toDotenv } from '../dotenv.ts';
import type { Controlled } from './route.ts';

const envQuery = z.strictObject({
  pool: z.string().optional(),
  format: z.enum(['dotenv', 'json']).default('dotenv'),
});

/** What a client needs before it connects. */
export function clientRoutes(app: FastifyInstance, emulator: Controlled): void {
  app.get('/health', (_, reply) =>
    emulator.isReady() ? { status: 'ok' } : reply.code(503).send({ status: 'unavailable' }),
  );

  app.get('/ca.pem', (_, reply) => reply.type('application/x-pem-file').send(emulator.caPem));

  app.get('/env', (request) => {
    const { pool, format } = parsed(envQuery, request.query);
    const variables = emulator.clientSettings(pool, request.host);
    return format === 'json' ? variables : toDotenv(variables);
  });
}
