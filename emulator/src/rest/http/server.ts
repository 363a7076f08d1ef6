import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { type FastifyInstance, type FastifyReply, type FastifyRequest, fastify } from 'fastify';
import type { Logger } from 'pino';
import { notFound } from '../../streams/errors.ts';
import { MIB } from '../../streams/limits.ts';
import { parseJson } from './json-body.ts';
import { originGuard } from './origin-guard.ts';
import { replyTo } from './rest-error.ts';

const MAX_HEADER_BYTES = 32 * 1024;
const REQUEST_TIMEOUT_MS = 60_000;
const BUG = { status: 500, code: 'InternalServerError', message: "Internal error: see the emulator's log" };

export interface HttpServerOptions {
  /** Names by which the emulator may be called, besides `localhost` and any IP address. */
  allowedHosts?: readonly string[];
  logger: Logger;
}

/** A server with no routes yet. What it does for a request, it does on every route. */
export function createHttpServer({ allowedHosts = [], logger }: HttpServerOptions): FastifyInstance {
  function sendError(error: Error, request: FastifyRequest, reply: FastifyReply): void {
    const { status, code, message } = replyTo(error) ?? BUG;
    if (message === BUG.message)
      logger.error({ err: error, route: request.routeOptions.url }, 'A request failed');
    // Hanging up on a client that is still sending would hide the reply. The rest of its body is discarded.
    reply.removeHeader('connection');
    reply.code(status).headers(commonHeaders(request)).type('application/json').send({ code, message });
  }

  const app = fastify({
    bodyLimit: MIB,
    requestTimeout: REQUEST_TIMEOUT_MS,
    forceCloseConnections: true,
    http: { maxHeaderSize: MAX_HEADER_BYTES },
    routerOptions: { maxParamLength: MAX_HEADER_BYTES, ignoreTrailingSlash: true },
    genReqId: requestId,
    frameworkErrors: sendError,
    clientErrorHandler: refuseMalformedHttp,
    // Routes validate with zod. Fastify's own compilers would only slow the start.
    schemaController: { compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas } },
  });

  const guard = originGuard(allowedHosts);
  app.addHook('onRequest', async (request, reply) => {
    reply.headers(commonHeaders(request));
    guard(request.headers);
  });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async (_: FastifyRequest, body: Buffer) =>
    parseJson(body),
  );
  app.setErrorHandler(sendError);
  app.setNotFoundHandler(({ method, url }) => {
    throw notFound(`There is no route ${method} ${url}.`);
  });
  return app;
}

function commonHeaders(request: FastifyRequest): Record<string, string> {
  return {
    'opc-request-id': request.id,
    // These stop another site's page from loading a reply as a script or an image, which sends no Origin.
    'x-content-type-options': 'nosniff',
    'cross-origin-resource-policy': 'same-origin',
  };
}

/** As on OCI: the caller's id, if any, then two of the service's, with slashes between. */
function requestId(request?: IncomingMessage): string {
  const newId = () => randomUUID().replaceAll('-', '').toUpperCase();
  const callerId = String(request?.headers['opc-request-id'] ?? '').slice(0, 128);
  return `${callerId}/${newId()}/${newId()}`;
}

function refuseMalformedHttp(error: Error, socket: Socket): void {
  const body = JSON.stringify({ code: 'CannotParseRequest', message: error.message });
  const headers = `opc-request-id: ${requestId()}\r\ncontent-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}`;
  if (socket.writable)
    socket.write(`HTTP/1.1 400 Bad Request\r\nconnection: close\r\n${headers}\r\n\r\n${body}`);
  socket.destroySoon();
}

function noSchemas(): never {
  throw new Error('Routes take no Fastify schemas');
}
