import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { parse } from 'dotenv';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { toDotenv } from '../../src/control/dotenv.ts';
import { controlForTest } from './support/control.ts';

test('a client gets all that it needs to connect', async () => {
  const { control, stream, bootstrapServers, endpoint } = await controlForTest();
  expect((await control('GET', 'health')).status).toBe(200);

  const env = await control('GET', 'env?pool=pool');
  expect(env.headers.get('content-type')).toContain('text/plain');
  const variables = parse(env.body);
  expect(variables).toMatchObject({
    KAFKA_BOOTSTRAP_SERVERS: bootstrapServers,
    KAFKA_USERNAME: expect.stringContaining(stream.poolId),
    KAFKA_TOPIC: 'events',
    OCI_STREAMING_ENDPOINT: endpoint,
  });
  expect((await control('GET', 'env?pool=pool&format=json')).body).toEqual(variables);

  const { body: pem } = await control('GET', 'ca.pem');
  expect(new X509Certificate(pem).ca).toBe(true);
  expect(pem).toBe(await readFile(variables.KAFKA_SSL_CA_LOCATION, 'utf8'));
});

test('the settings can be those of a chosen stream, in whichever pool it is', async () => {
  const { control, service } = await controlForTest();
  await service.ensureStream({ pool: 'other', name: 'first', partitions: 1 });
  const second = await service.ensureStream({ pool: 'other', name: 'second', partitions: 1 });
  expect(parse((await control('GET', 'env?stream=second')).body)).toMatchObject({
    KAFKA_USERNAME: expect.stringContaining(second.poolId),
    KAFKA_TOPIC: 'second',
    OCI_STREAM_ID: second.id,
  });
  expect((await control('GET', 'env?pool=pool&stream=second')).status).toBe(404);
});

test('an unknown pool is a 404 that names it', async () => {
  const { control } = await controlForTest();
  expect(await control('GET', 'env?pool=nowhere')).toMatchObject({
    status: 404,
    body: { message: expect.stringContaining('nowhere') },
  });
});

test('the settings never hold the auth token', async () => {
  const { control } = await controlForTest({ authToken: 'a-real-token' });
  const { body } = await control('GET', 'env');
  expect(body).toContain('KAFKA_USERNAME');
  expect(body).not.toContain('a-real-token');
});

test('a page on another origin is refused on every kind of route', async () => {
  const { call } = await controlForTest();
  for (const path of ['/', '/metrics', '/_emulator/env', '/_emulator/overview']) {
    expect((await call('GET', path, undefined, { origin: 'http://elsewhere.test' })).status).toBe(403);
  }
});

test('dotenv reads back any value that is written, or else it is refused', () => {
  const value = fc.string({ unit: fc.constantFrom(...'an /#=$\\\'"`é\n') });
  fc.assert(
    fc.property(value, value, (FIRST, SECOND) => {
      const isQuotable = (text) => !/'|\\$/.test(text) || !/["\\$`]/.test(text);
      if (![FIRST, SECOND].every(isQuotable))
        expect(() => toDotenv({ FIRST, SECOND })).toThrow('format=json');
      else expect(parse(toDotenv({ FIRST, SECOND }))).toEqual({ FIRST, SECOND });
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test.each(['/My Files/ca #1.pem', "/home/o'neil/ca.pem", '/tmp/$(echo no)/ca.pem'])(
  'a shell that sources the settings reads %s as it is',
  (path) => {
    const script = `${toDotenv({ CA: path })}printf %s "$CA"`;
    expect(execFileSync('sh', ['-c', script], { encoding: 'utf8' })).toBe(path);
  },
);

test.each(['GET nope', 'POST health', 'GET streams/x/nope'])(
  'the unknown route %s says so',
  async (route) => {
    const [method, path] = route.split(' ');
    const { status, body } = await (await controlForTest()).control(method, path);
    expect(status).toBe(404);
    expect(body.message).toContain(`no route ${method} /_emulator/${path}`);
  },
);

test('health fails, with the cause, for as long as the disk takes no writes', async () => {
  const { service, control } = await controlForTest();
  vi.spyOn(service, 'storageFailure').mockResolvedValueOnce('no space left');
  expect(await control('GET', 'health')).toMatchObject({ status: 503, body: { message: 'no space left' } });
  expect(await control('GET', 'health')).toMatchObject({ status: 200, body: { status: 'ok' } });
});
