import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { isActive, notFound, parsed, type Service } from '../../streams/index.ts';
import { toDotenv } from '../dotenv.ts';
import type { Controlled } from './route.ts';

const envQuery = z.strictObject({
  pool: z.string().optional(),
  stream: z.string().optional(),
  format: z.enum(['dotenv', 'json']).default('dotenv'),
});

/** What a client needs before it connects. */
export function clientRoutes(app: FastifyInstance, emulator: Controlled): void {
  // HTTP listens last, so any answer means that both ports serve.
  app.get('/health', async (_, reply) => {
    const message = await emulator.service.storageFailure();
    if (message === undefined) return { status: 'ok' };
    return reply.code(503).send({ status: 'failing', code: 'ServiceUnavailable', message });
  });

  app.get('/ca.pem', async (_, reply) => reply.type('application/x-pem-file').send(await emulator.caPem()));

  app.get('/env', async (request) => {
    const { pool, stream: streamName, format } = parsed(envQuery, request.query);
    const stream = streamName === undefined ? undefined : findStream(emulator.service, streamName, pool);
    const variables = {
      ...(await emulator.clientSettings(stream?.poolId ?? pool, request.host)),
      ...(stream && { KAFKA_TOPIC: stream.name, OCI_STREAM_ID: stream.id }),
    };
    return format === 'json' ? variables : toDotenv(variables);
  });
}

function findStream({ catalog, pools, streams }: Service, idOrName: string, poolName?: string) {
  const inPool =
    poolName === undefined ? streams.all() : [...catalog.streamsIn(pools.find(poolName)?.id ?? '').values()];
  const stream = inPool.find((each) => isActive(each) && (each.id === idOrName || each.name === idOrName));
  if (!stream) throw notFound(`There is no stream ${idOrName}${poolName ? ` in ${poolName}` : ''}.`);
  return stream;
}
