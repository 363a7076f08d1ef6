import { Readable } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import { registerConsole } from '../console/index.ts';
import { notFound, StreamingError } from '../streams/index.ts';
import { METRICS_CONTENT_TYPE, metricsText } from './metrics.ts';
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
      control.setNotFoundHandler(({ method, url }) => {
        throw notFound(`The control API has no route ${method} ${url}. Its routes are in docs/console.md.`);
      });
      for (const addRoutes of ROUTES) addRoutes(control, emulator);
    },
    { prefix: '/_emulator' },
  );

  registerConsole(app);

  app.get('/metrics', (_, reply) =>
    reply
      .type(METRICS_CONTENT_TYPE)
      .send(Readable.from(metricsText(emulator.service), { objectMode: false })),
  );
}
