import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import type { RestContext } from '../context.ts';
import { text, validate } from '../validation.ts';
import { inCompartment, resourceRoutes } from './resource-routes.ts';
import { tags } from './tags.ts';

const updateBody = z.object(tags);
const createBody = updateBody.extend({ name: text, compartmentId: text });

export function harnessRoutes(app: FastifyInstance, context: RestContext): void {
  const { harnesses } = context.service;
  resourceRoutes(app, context, {
    kind: 'harnesses',
    collection: harnesses,
    create: (body, options) => harnesses.create(validate(createBody, body), options),
    update: (id, body, options) => harnesses.update(id, validate(updateBody, body), options),
    inScope(query) {
      const { compartmentId } = validate(inCompartment, query);
      return harnesses.all().filter((harness) => harness.compartmentId === compartmentId);
    },
  });
}
