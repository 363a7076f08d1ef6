import { getEventListeners } from 'node:events';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { parseSettings } from '@headway/common';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { backoffMs } from '../src/backoff.ts';
import { recordsOf } from '../src/changes/board.ts';
import { Pipeline } from '../src/pipeline.ts';
import { TflClient } from '../src/tfl/client.ts';
import { feedsOf } from '../src/tfl/feeds.ts';
import { cachedForMs, minGapMs, retryAfterMs } from '../src/tfl/pace.ts';
import { bus } from './support/records.ts';
import { eventually, produce, serve, simulatorForTest } from './support/stack.ts';
import { recordingLogger } from './support/surroundings.ts';

function clientOf(variables) {
  const settings = parseSettings({ TFL_RETRIES: '0', ...variables });
  const [client, [feed]] = [new TflClient(settings, recordingLogger().logger), feedsOf(settings)];
  return {
    fetchBoard: (signal = new AbortController().signal) =>
      client.fetch(feed, signal, (answer) => recordsOf(answer, feed)),
  };
}

describe('trouble at TfL', () => {
  test.each(['cut-off', 'server-error', 'rate-limit', 'html', 'string'])(
    '%s is retried, and changes nothing',
    async (kind) => {
      const simulator = await simulatorForTest();
      const onPoll = () => simulator.faults.add({ kind, times: 3 });
      const run = produce({ TFL_BASE_URL: simulator.url }, { polls: 2, onPoll });
      await run.ended;
      expect(simulator.requestCount).toBe(5);
      expect(run.reports[1]).toMatchObject({ fetched: 20, published: 0, removed: 0 });
    },
  );

  test.each(['hang', 'trickle'])('%s runs out of time, and is retried', async (kind) => {
    const simulator = await simulatorForTest();
    simulator.faults.add(kind);
    const run = produce(
      { TFL_BASE_URL: simulator.url, TFL_TIMEOUT_SEC: '0.2', TFL_RETRIES: '100', LOG_LEVEL: 'debug' },
      { polls: 1 },
    );
    await run.ended;
    expect(run.logged(/Timeout.*trying again/)).not.toEqual([]);
    expect(run.printed).toHaveLength(20);
  });

  test('a long outage is logged once, and so is its end', async () => {
    const simulator = await simulatorForTest();
    simulator.faults.add({ kind: 'server-error', times: 8 });
    const run = produce({ TFL_BASE_URL: simulator.url, TFL_RETRIES: '0' }, { polls: 9 });
    await run.ended;
    expect(run.entries.map(({ msg }) => msg)).toEqual([
      expect.stringMatching(/Poll failed.*503/),
      'Working again after 8 failed poll(s)',
      expect.stringMatching(/^\[POLL\] iter=9 fetched=20 published=20 deduped=0 removed=0 elapsed=[\d.]+s$/),
    ]);
  });

  test('a long Retry-After is logged at once, with its length', async () => {
    const simulator = await simulatorForTest();
    simulator.faults.add({ kind: 'rate-limit', retryAfterSec: 600 });
    const run = produce({ TFL_BASE_URL: simulator.url });
    await eventually(() => expect(run.logged(/Poll failed.*backing off (59\d|600) s.*429/)).toHaveLength(1));
    expect(simulator.requestCount).toBe(1);
  });

  test('a run of so many polls fails if its last one does', async () => {
    const simulator = await simulatorForTest();
    const onPoll = () => simulator.faults.add({ kind: 'server-error', times: 4 });
    await expect(produce({ TFL_BASE_URL: simulator.url }, { polls: 2, onPoll }).ended).rejects.toThrow('503');
  });

  test('a key refused at the start is a bad setting, and is not retried', async () => {
    const simulator = await simulatorForTest({ appKey: 'the-right-key' });
    const { ended } = produce({ TFL_BASE_URL: simulator.url, TFL_APP_KEY: 'a-wrong-key' });
    await expect(ended).rejects.toMatchObject({
      exitCode: 78,
      message: expect.stringMatching(/TFL_APP_KEY/),
    });
    expect(simulator.requestCount).toBe(1);
  });

  test('a fault in the program ends the run, and is not retried as an outage', async () => {
    const simulator = await simulatorForTest();
    const publish = vi.spyOn(Pipeline.prototype, 'publish').mockRejectedValue(new TypeError('A slip'));
    onTestFinished(() => publish.mockRestore());
    await expect(produce({ TFL_BASE_URL: simulator.url }).ended).rejects.toThrow('A slip');
    expect(simulator.requestCount).toBe(1);
  });

  test('a key refused later does not end the run', async () => {
    const simulator = await simulatorForTest();
    const run = produce(
      { TFL_BASE_URL: simulator.url },
      { onPoll: () => simulator.faults.add('refused-key') },
    );
    await eventually(() => expect(run.logged(/Poll failed.*TFL_APP_KEY/)).toHaveLength(1));
    await expect(run.stop()).resolves.toEqual({ unconfirmed: 0 });
  });

  test('a bad row is counted, and a cache that is too small says so', async () => {
    const simulator = await simulatorForTest();
    simulator.faults.add('bad-row');
    const run = produce({ TFL_BASE_URL: simulator.url, DEDUP_MAX_IDS: '5' }, { polls: 1 });
    await run.ended;
    expect(run.logged(/POLL/)).toMatchObject([{ fetched: 21, published: 20, deduped: 0, skipped: 1 }]);
    expect(run.logged(/too small.*20 rows.*DEDUP_MAX_IDS is 5/)).toHaveLength(1);
  });

  test('a body that unpacks past the limit is refused', async () => {
    const body = Buffer.concat([gzipSync('[]'), ...Array(33).fill(gzipSync(Buffer.alloc(2 ** 23, ' ')))]);
    const TFL_BASE_URL = await serve((_, response) =>
      response.setHeader('content-encoding', 'gzip').end(body),
    );
    await expect(clientOf({ TFL_BASE_URL }).fetchBoard()).rejects.toThrow('limit of 256 MiB');
  });

  test('a redirect is not followed, as it would carry the key along', async () => {
    const elsewhere = await simulatorForTest();
    const TFL_BASE_URL = await serve(({ url }, response) =>
      response.writeHead(302, { location: elsewhere.url + url }).end(),
    );
    await expect(clientOf({ TFL_BASE_URL }).fetchBoard()).rejects.toThrow(/302.*TFL_BASE_URL/);
    expect(elsewhere.requestCount).toBe(0);
  });
});

describe('a request', () => {
  test('carries the key as a header, never a blank one, and count only when it is set', async () => {
    const requests = [];
    const simulator = await simulatorForTest({ onRequest: (request) => requests.push(request) });
    await clientOf({ TFL_BASE_URL: simulator.url, TFL_APP_KEY: ' ' }).fetchBoard();
    await clientOf({ TFL_BASE_URL: simulator.url, TFL_APP_KEY: 'the-app-key', TFL_COUNT: '-1' }).fetchBoard();
    await eventually(() =>
      expect(
        requests.map(({ query, headers }) => [`${query}`, headers.app_key, headers['user-agent']]),
      ).toEqual([
        ['', undefined, 'headway-oci'],
        ['count=-1', 'the-app-key', 'headway-oci'],
      ]),
    );
  });

  test('leaves no listener on the signal that stops the run', async () => {
    const { signal } = new AbortController();
    const simulator = await simulatorForTest();
    await clientOf({ TFL_BASE_URL: simulator.url }).fetchBoard(signal);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  test.each([
    ['gzip', gzipSync],
    ['GZIP', gzipSync],
    ['deflate', deflateSync],
    ['br', brotliCompressSync],
  ])('may be answered in the encoding %s, but not cut short', async (encoding, pack) => {
    const bodies = [pack(JSON.stringify([bus('a')]))];
    bodies.push(bodies[0].subarray(0, -9));
    const TFL_BASE_URL = await serve((_, response) =>
      response.setHeader('content-encoding', encoding).end(bodies.shift()),
    );
    const { fetchBoard } = clientOf({ TFL_BASE_URL });
    expect(await fetchBoard()).toEqual([bus('a')]);
    await expect(fetchBoard()).rejects.toThrow(/cannot be unpacked/);
  });
});

describe('the pace', () => {
  test.each([
    ["TfL's cache", 200, { 'cache-control': 'max-age=1' }],
    ['Retry-After', 429, { 'retry-after': '1' }],
  ])('waits for %s, though the interval is shorter', async (_, status, headers) => {
    const askedAtMs = [];
    const TFL_BASE_URL = await serve((_, response) => {
      askedAtMs.push(performance.now());
      response.writeHead(askedAtMs.length === 1 ? status : 200, headers).end(JSON.stringify([bus('a')]));
    });
    await produce({ TFL_BASE_URL, POLL_INTERVAL_SEC: '0.01' }, { polls: status === 200 ? 2 : 1 }).ended;
    // A lower bound, which no load on the machine can break.
    expect(askedAtMs[1] - askedAtMs[0]).toBeGreaterThan(900);
  });

  test.each([
    [{ 'cache-control': 'public, must-revalidate, max-age=30, s-maxage=60', age: '45' }, 15_000],
    [{ 'cache-control': 'max-age=30', age: '45' }, 0],
    [{ 'cache-control': 'no-cache, max-age=30' }, 0],
    [{ 'cache-control': 'max-age=31536000' }, 120_000],
    [{}, 0],
  ])('reads %j as cached for %i ms', (headers, expectedMs) => {
    expect(cachedForMs(headers)).toBe(expectedMs);
  });

  test('reads Retry-After as a date too, within a bound, and ignores nonsense', () => {
    expect(retryAfterMs({ 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' })).toBe(900_000);
    expect(retryAfterMs({ 'retry-after': 'soon' })).toBe(0);
  });

  test("keeps within TfL's 50 calls a minute, or 500 with a key", () => {
    expect(60_000 / minGapMs(parseSettings({}))).toBeCloseTo(49);
    expect(60_000 / minGapMs(parseSettings({ TFL_APP_KEY: 'the-app-key' }))).toBeCloseTo(499);
  });

  test('backs off twice as long each time, with jitter, up to the limit', () => {
    const thirds = Array.from({ length: 20 }, () => backoffMs(3, 1, 60));
    expect(thirds.every((waitMs) => waitMs >= 4000 && waitMs <= 5000)).toBe(true);
    expect(new Set(thirds).size).toBeGreaterThan(1);
    expect(backoffMs(5000, 1, 60)).toBe(60_000);
  });
});
