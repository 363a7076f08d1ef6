import type { FastifyInstance } from 'fastify';
import { registerConsole } from '../console/index.ts';
import { StreamingError } from '../streams/index.ts';
import { clientRoutes } from './routes/clients.ts';
import { clockRoutes } from './routes/clock.ts';
import { extensionRoutes } from './routes/extensions.ts';
import { faultRoutes } from './routes/faults.ts';
import { messageRoutes } from './routes/messages.ts';
import { resourceRoutes } from './routes/resources.ts';
import type { Controlled } from './routes/route.ts';

export { type AttemptView, type DeliveryFilter, listDeliveries } from './deliveries.ts';
export { getHead, type HeadView, listHeads, type MessageView } from './heads.ts';
export type { Controlled } from './routes/route.ts';

const ROUTES = [clientRoutes, clockRoutes, faultRoutes, extensionRoutes, resourceRoutes, messageRoutes];

/** Everything that OCI lacks. None of it passes the gate, so it meets no rate limit and fires no fault. */
export function registerControl(app: FastifyInstance, emulator: Controlled): void {
  app.register(
    async (control) => {
      // There is no terse answer of OCI's to imitate here, so the caller gets the explanation.
      control.setErrorHandler((error) => {
        if (error instanceof StreamingError) error.message = error.explanation;
        throw error;
      });
      for (const addRoutes of ROUTES) addRoutes(control, emulator);
    },
    { prefix: '/_emulator' },
  );

  registerConsole(app);

  app.get('/metrics', async (_, reply) => {
    const { renderMetrics, METRICS_CONTENT_TYPE } = await import('./metrics.ts');
    const text = await renderMetrics(emulator.service);
    return reply.type(METRICS_CONTENT_TYPE).send(text);
  });
}
