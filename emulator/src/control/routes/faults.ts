import type { FastifyInstance } from 'fastify';
import type { FaultRequest } from '../../streams/index.ts';
import type { ById, Controlled } from './route.ts';

export function faultRoutes(app: FastifyInstance, { service: { faults } }: Controlled): void {
  app.get('/faults', () => faults.list());

  app.post<{ Body: FaultRequest }>('/faults', (request) => faults.add(request.body));

  app.delete('/faults', (_, reply) => {
    faults.clear();
    return reply.code(204).send();
  });

  app.delete<ById>('/faults/:id', (request, reply) => {
    faults.remove(request.params.id);
    return reply.code(204).send();
  });
}
