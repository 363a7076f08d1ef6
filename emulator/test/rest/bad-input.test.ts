import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startEmulator } from '../../src/index.ts';
import { emulatorWithSdk } from './support/emulator.ts';
import { base64, connect, expectRefusal } from './support/sdk.ts';

let emulator = null;
let oci = null;
beforeAll(async () => {
  emulator = await startEmulator({ ephemeral: true, profile: 'open', allowedHosts: ['emulator'] });
  oci = connect({ endpoint: emulator.endpoint });
});
afterAll(() => emulator.close());

const open = (method, path, headers) =>
  request({ host: '127.0.0.1', port: emulator.port, method, path: `/20180418${path}`, headers });

async function replyTo(call) {
  const [response] = await once(call, 'response');
  const body = await json(response).catch(() => undefined);
  return { status: response.statusCode, headers: response.headers, body };
}

function send(method, path, body = '', headers = {}) {
  const bytes = Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
  return replyTo(open(method, path, { 'content-length': bytes.length, ...headers }).end(bytes));
}

const newStream = { name: 'refused', partitions: 1, compartmentId: 'ocid1.compartment.oc1..refused' };
const listRefused = `/streams?compartmentId=${newStream.compartmentId}`;

describe('a malformed request', () => {
  test.each([
    ['{"name":', 'InvalidParameter', 'Unable to parse JSON body'],
    ['null', 'MissingParameter', 'request body'],
    [{ ...newStream, name: undefined }, 'MissingParameter', 'name'],
    [{ ...newStream, name: '../../outside' }, 'InvalidParameter', 'name'],
    [{ ...newStream, partitions: 1.5 }, 'InvalidParameter', 'partitions'],
    [{ ...newStream, partitions: 1e9 }, expect.any(String), 'partitions'],
    [{ ...newStream, freeformTags: { a: 1 } }, 'InvalidParameter', 'freeformTags.a'],
    [{ ...newStream, definedTags: { a: { b: [[[]]] } } }, 'InvalidParameter', 'definedTags.a.b'],
    [{ ...newStream, compartmentId: undefined }, 'MissingParameter', 'compartmentId'],
  ])('%j is told why, and stores nothing', async (body, code, cause) => {
    const reply = await send('POST', '/streams', body);
    expect(reply).toMatchObject({ status: 400, body: { code, message: expect.stringContaining(cause) } });
    expect((await send('GET', listRefused)).body).toEqual([]);
  });

  test.each([
    ['/nothing', 404],
    ['/streams/%E0%A4%A', 400],
    [`/streams/${'x'.repeat(2000)}`, 404],
    [`${listRefused}&limit=ten`, 400],
    [`${listRefused}&limit=1&limit=2`, 400],
    [`${listRefused}&page=nonsense`, 400],
    [`${listRefused}&lifecycleState=ASLEEP`, 400],
    [`${listRefused}&name=${'x'.repeat(100_000)}`, 400],
  ])("GET number %# has OCI's error body and a request id", async (path, status) => {
    const reply = await send('GET', path);
    expect(reply).toMatchObject({ status, headers: { 'opc-request-id': expect.any(String) } });
    expect(reply.body).toEqual({ code: expect.any(String), message: expect.any(String) });
  });

  test.each(['YQ', 'YQ=', '-_-_', 'YQ==YQ==', 'ŁŁŁŁ', 5, null])('%j is not a base64 value', async (value) => {
    const { id: streamId } = await oci.stream();
    const reply = await send('POST', `/streams/${streamId}/messages`, { messages: [{ value }] });
    expect(reply.status).toBe(400);
  });

  test('a cursor that needs an offset or a time says so', async () => {
    const stream = await oci.stream();
    await expectRefusal(stream.cursor('AT_OFFSET'), 400, 'MissingParameter', 'offset');
    await expectRefusal(stream.cursor('AT_TIME'), 400, 'MissingParameter', 'time');
    await expectRefusal(
      stream.join('one', { type: 'AT_TIME', time: 'noon' }),
      400,
      'InvalidParameter',
      'time',
    );
  });

  test("the reason for a terse refusal is noted under the request's stream", async () => {
    const stream = await oci.stream();
    await expectRefusal(stream.reader('nonsense').get(), 400, 'InvalidParameter');
    expect(emulator.refusals()[0]).toMatchObject({
      streamId: stream.id,
      explanation: expect.stringContaining('altered'),
    });
  });

  test('no change to a cursor goes unnoticed', async () => {
    const stream = await oci.stream();
    const { cursor } = await stream.cursor();
    for (const [index, letter] of [...cursor].entries()) {
      const altered = cursor.slice(0, index) + (letter === 'A' ? 'B' : 'A') + cursor.slice(index + 1);
      expect((await send('GET', `/streams/${stream.id}/messages?cursor=${altered}`)).status).toBe(400);
    }
  });

  test('any value in any field gets a reply below 500', async () => {
    const stream = await oci.stream();
    const pool = await oci.create('StreamPool');
    await stream.put('a');
    await stream.join('one');
    const tags = { freeformTags: {}, definedTags: {} };
    const { compartmentId } = oci;
    const time = '2026-01-01T00:00:00Z';
    const calls = [
      ['POST', '/streams', { name: 'any', partitions: 1, compartmentId, retentionInHours: 24, ...tags }],
      ['POST', '/streampools', { name: 'any', compartmentId, kafkaSettings: {}, privateEndpointDetails: {} }],
      ['POST', '/connectharnesses', { name: 'any', compartmentId, ...tags }],
      ['PUT', `/streams/${stream.id}`, { streamPoolId: null, ...tags }],
      ['PUT', `/streampools/${pool.id}`, { name: 'other', kafkaSettings: {}, securityAttributes: {} }],
      ['POST', `/streampools/${pool.id}/actions/changeCompartment`, { compartmentId }],
      ['POST', `/streams/${stream.id}/messages`, { messages: [] }],
      ['POST', `/streams/${stream.id}/cursors`, { partition: '0', type: 'AT_OFFSET', offset: 0, time }],
      [
        'POST',
        `/streams/${stream.id}/groupCursors`,
        { groupName: 'g', type: 'AT_TIME', time, timeoutInMs: 1000 },
      ],
      ['PUT', `/streams/${stream.id}/groups/group`, { type: 'AT_TIME', time }],
    ];
    const awkward = fc.constantFrom(-1, 0, 2 ** 53, '', '__proto__', '\0', '\ud800', [null], [{}], [[]]);
    const inputs = [fc.constantFrom(...calls), fc.nat(), fc.oneof(awkward, fc.jsonValue({ maxDepth: 2 }))];
    const property = fc.asyncProperty(...inputs, async ([method, path, body], pick, value) => {
      const fields = Object.keys(body);
      const reply = await send(method, path, { ...body, [fields[pick % fields.length]]: value });
      expect(reply.status).toBeLessThan(500);
    });
    await fc.assert(property, {
      seed: Number(process.env.SEED ?? 1),
      numRuns: Number(process.env.RUNS ?? 400),
    });
  });
});

describe('a body as tools really write it', () => {
  test("is read with a byte order mark and curl's content type", async () => {
    const stream = await oci.stream();
    const value = base64('x'.repeat(100));
    const body = `\ufeff${JSON.stringify({ messages: [{ key: null, value }] })}`;
    await send('POST', `/streams/${stream.id}/messages`, body, {
      'content-type': 'application/x-www-form-urlencoded',
    });
    expect(await (await stream.cursor()).read()).toEqual(['x'.repeat(100)]);
  });
});

test('HEAD serves a readiness probe, and reads no messages', async () => {
  const stream = await oci.stream();
  const { cursor } = await stream.join('one');
  expect((await fetch(`${emulator.endpoint}/_emulator/health`, { method: 'HEAD' })).status).toBe(200);
  expect((await send('HEAD', `/streams/${stream.id}/messages?cursor=${cursor}`)).status).toBe(404);
});

describe('an oversized body', () => {
  const refusal = { status: 400, body: { message: 'Request size is limited to 1 MiB' } };

  test('is refused on its length, before any of it is sent', async () => {
    const call = open('POST', '/streams', { 'content-length': 2 ** 30 });
    call.flushHeaders();
    expect(await replyTo(call)).toMatchObject(refusal);
    call.destroy();
  });

  test('is refused before its end when it has no length', async () => {
    const call = open('POST', '/streams');
    call.write(Buffer.alloc(2 * 1024 * 1024));
    expect(await replyTo(call)).toMatchObject(refusal);
    call.destroy();
  });

  test.each([
    ['nesting', '['.repeat(300_000) + ']'.repeat(300_000)],
    ['messages', JSON.stringify({ messages: Array(300_000).fill({ value: '' }) })],
  ])('is refused for its %s before it is parsed', async (_, body) => {
    const reply = await send('POST', `/streams/${(await oci.stream()).id}/messages`, body);
    expect(reply).toMatchObject({ status: 400, body: { message: expect.stringContaining('200000') } });
  });

  test('gives that refusal, not a broken connection, to a client that sends it all', async () => {
    const stream = await (await emulatorWithSdk()).oci.stream();
    const reply = await stream.putBulk({ value: 'xxxx'.repeat(5_000_000) });
    expect({ status: reply.status, body: await reply.json() }).toMatchObject(refusal);
  });
});

describe('a web page', () => {
  test.each([
    { origin: 'https://elsewhere.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { host: 'rebound.example:4599', origin: 'http://rebound.example:4599' },
    { host: 'localhost.rebound.example' },
  ])('with %j can neither read nor change anything', async (headers) => {
    expect((await send('GET', listRefused, '', headers)).status).toBe(403);
    expect((await send('POST', '/streams', newStream, headers)).status).toBe(403);
    expect((await send('GET', listRefused)).body).toEqual([]);
  });

  test.each(['localhost:1234', 'Emulator:80', '[::1]:4599', '127.0.0.1'])(
    'served from %s is let in, and a stream names that address',
    async (host) => {
      const reply = await send('GET', `/streams/${(await oci.stream()).id}`, '', {
        host,
        origin: `http://${host}`,
      });
      expect(reply.body.messagesEndpoint).toBe(`http://${host}`);
    },
  );
});
