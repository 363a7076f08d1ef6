import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import type { RestContext } from '../context.ts';
import { optional, text, validate } from '../validation.ts';
import { inCompartment, resourceRoutes } from './resource-routes.ts';
import { securityAttributes, tags } from './tags.ts';

// Terraform sends an empty string for a field of a block that it has not been given.
const textOrEmpty = optional(z.string().max(255)).transform((value) => value || undefined);

const updateBody = z.object({
  name: optional(text),
  kafkaSettings: optional(
    z.object({
      autoCreateTopicsEnable: optional(z.boolean()),
      logRetentionHours: optional(z.int()),
      numPartitions: optional(z.int()),
    }),
  ),
  customEncryptionKeyDetails: optional(z.object({ kmsKeyId: textOrEmpty })),
  securityAttributes,
  ...tags,
});

const createBody = updateBody.extend({
  name: text,
  compartmentId: text,
  privateEndpointDetails: optional(
    z.object({
      subnetId: textOrEmpty,
      privateEndpointIp: textOrEmpty,
      nsgIds: optional(z.array(text).max(64)),
    }),
  ),
});

export function poolRoutes(app: FastifyInstance, context: RestContext): void {
  const { pools } = context.service;
  resourceRoutes(app, context, {
    kind: 'pools',
    collection: pools,
    create(body, options) {
      const {
        customEncryptionKeyDetails: key,
        privateEndpointDetails,
        ...details
      } = validate(createBody, body);
      return pools.create({ ...details, ...key, privateEndpoint: privateEndpointDetails }, options);
    },
    update(id, body, options) {
      const { customEncryptionKeyDetails: key, ...changes } = validate(updateBody, body);
      return pools.update(id, { ...changes, ...key }, options);
    },
    inScope(query) {
      const { compartmentId } = validate(inCompartment, query);
      return pools.all().filter((pool) => pool.compartmentId === compartmentId);
    },
    summary: ({ privateEndpoint, securityAttributes = {} }) => ({
      isPrivate: privateEndpoint?.subnetId !== undefined,
      securityAttributes,
    }),
    details: ({ kafkaSettings, kmsKeyId, privateEndpoint = {} }, { hostname }) => ({
      endpointFqdn: hostname,
      kafkaSettings: { ...kafkaSettings, bootstrapServers: context.bootstrapServers(hostname) },
      customEncryptionKey: { kmsKeyId, keyState: kmsKeyId ? 'ACTIVE' : 'NONE' },
      privateEndpointSettings: privateEndpoint,
    }),
  });
}
