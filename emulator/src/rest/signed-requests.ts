// Version 1 of OCI's request signatures, which follows draft-cavage-http-signatures-08.
import { createHash, type KeyObject } from 'node:crypto';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { checkSignature } from '../streams/admission/signatures.ts';
import { notAuthenticated } from '../streams/errors.ts';
import { header } from './context.ts';
import { parseJson } from './http/json-body.ts';

const TARGET = '(request-target)';
const BODY_DIGEST = 'x-content-sha256';

/** Refuses each request to these routes that the key's owner did not sign. */
export function requireSignatures(app: FastifyInstance, publicKey: KeyObject): void {
  app.addHook('onRequest', async (request) => checkHeaders(request, publicKey));
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async (request: FastifyRequest, body: Buffer) => {
    const digest = header(request, BODY_DIGEST);
    if (digest !== undefined && digest !== createHash('sha256').update(body).digest('base64')) {
      throw notAuthenticated(`${BODY_DIGEST} is not the base64 of the SHA-256 of the body that was sent.`);
    }
    return parseJson(body);
  });
}

function checkHeaders(request: FastifyRequest, publicKey: KeyObject): void {
  const authorization = header(request, 'authorization') ?? '';
  if (!/^Signature /i.test(authorization)) {
    throw notAuthenticated('The request is not signed, and the emulator was started with a public key.');
  }
  const parameters = [...authorization.matchAll(/[ ,](\w+)="([^"]*)"/g)].map(([, name, value]) => [
    name,
    value,
  ]);
  const given: Record<string, string | undefined> = Object.fromEntries(parameters);
  const { version = '1', algorithm, keyId = '', headers = '', signature = '' } = given;
  if (version !== '1' || algorithm?.toLowerCase() !== 'rsa-sha256') {
    throw notAuthenticated(
      'The Authorization header must have algorithm="rsa-sha256", and no version but "1".',
    );
  }

  const signedNames = headers.toLowerCase().split(' ');
  const dateName = header(request, 'x-date') === undefined ? 'date' : 'x-date';
  const unsigned = [TARGET, 'host', dateName, ...bodyHeaders(request)].filter(
    (name) => !signedNames.includes(name),
  );
  if (unsigned.length > 0) throw notAuthenticated(`The signature must also cover ${unsigned.join(', ')}.`);

  checkSignature(publicKey, {
    keyId,
    signedAtMs: Date.parse(header(request, dateName) ?? ''),
    content: Buffer.from(
      signedNames.map((name) => `${name}: ${signedValue(request, name)}`).join('\n'),
      'latin1',
    ),
    signature: Buffer.from(signature, 'base64'),
  });
}

/** An empty body has its length and digest signed too. */
function bodyHeaders(request: FastifyRequest): string[] {
  if (request.method !== 'POST' && request.method !== 'PUT') return [];
  // Oracle's SDK leaves the body of PutMessages unsigned, though the signing guide makes no such exception.
  if (request.routeOptions.url?.endsWith('/messages')) return [];
  const isEmpty = header(request, 'content-length') === '0';
  return ['content-length', BODY_DIGEST, ...(isEmpty ? [] : ['content-type'])];
}

function signedValue(request: FastifyRequest, name: string): string {
  const value = name === TARGET ? `${request.method.toLowerCase()} ${request.url}` : header(request, name);
  if (value === undefined)
    throw notAuthenticated(`The signature covers the header ${name}, which was not sent.`);
  return value;
}
