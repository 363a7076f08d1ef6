import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { parsed } from '../../streams/index.ts';
import type { Controlled } from './route.ts';

const clockMove = z.strictObject({ advanceMs: z.number() });

export function clockRoutes(app: FastifyInstance, { service }: Controlled): void {
  const reading = () => ({
    now: new Date(service.clock.now()).toISOString(),
    offsetMs: service.clock.offsetMs,
  });

  app.get('/clock', reading);

  app.post('/clock', async (request) => {
    await service.advanceClock(parsed(clockMove, request.body).advanceMs);
    return reading();
  });

  app.post('/reset', async () => {
    await service.reset();
    return reading();
  });
}
