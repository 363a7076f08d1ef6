import fc from 'fast-check';
import { expect, test } from 'vitest';
import { History } from '../../src/console/page/state/history.ts';
import { answersFor } from '../../src/console/page/stream/deliveries/answer.ts';
import { shortKeys, withoutSharedOpening } from '../../src/console/page/stream/messages/excerpts.ts';
import { hexDump, jsonTokens } from '../../src/console/page/stream/messages/value-text.ts';
import { exactDuration, parseDuration } from '../../src/console/page/time.ts';

const laidOut = (text) =>
  jsonTokens(text)
    ?.map((token) => token.text)
    .join('');

test('JSON is laid out as JSON.stringify would', () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.constantFrom(0, 1, '\t'), (value, indent) => {
      expect(laidOut(JSON.stringify(value, null, indent))).toBe(JSON.stringify(value, null, 2));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('JSON keeps its own digits, and what is not JSON is left alone', () => {
  expect(laidOut('{"id" :12345678901234567890,"x":1.50}')).toBe(
    '{\n  "id": 12345678901234567890,\n  "x": 1.50\n}',
  );
  expect(laidOut('{"cut short": ')).toBeUndefined();
});

test('deep JSON grows only in step with its length', () => {
  expect(laidOut('['.repeat(2000) + ']'.repeat(2000)).length).toBeLessThan(4000 * 50);
});

test('rows leave out only the opening that all of them share', () => {
  const json = (type, id) => JSON.stringify({ type: type.repeat(40), id });
  expect(withoutSharedOpening([json('a', 1), null, json('a', 3)])).toEqual(['{…"id":1}', null, '{…"id":3}']);
  for (const whole of [
    [json('a', 1), json('b', 2), json('a', 3)],
    [json('a', 1), json('a', 1)],
  ])
    expect(withoutSharedOpening(whole)).toEqual(whole);

  const order = (id) => JSON.stringify({ id, customer: 'The same customer, with a long name', st: 'new' });
  expect(withoutSharedOpening([order(1), order(2)])).toEqual([order(1), order(2)]);
});

test('keys that differ are never shortened to the same', () => {
  const part = fc.constantFrom('a', 'b/', 'tenant/acme/region/eu-west/', '{"id":', '🚌'.repeat(12));
  const key = fc.array(part, { maxLength: 5 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(key), (keys) => {
      expect(new Set(shortKeys(keys)).size).toBe(new Set(keys).size);
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(shortKeys(['k', `${'x'.repeat(200)}-1`])).toEqual(['k', 'xxxxxxxx…xxxxxxxxxxx-1']);
});

test('a duration is read back as it was shown, and never guessed', () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 4e12 }), (durationMs) => {
      expect(parseDuration(exactDuration(durationMs))).toBe(durationMs);
    }),
    { seed: 1 },
  );
  expect([' 1.5H ', '1 hour 30 minutes', '90m'].map(parseDuration)).toEqual([
    5_400_000, 5_400_000, 5_400_000,
  ]);
  for (const text of ['', '24', '1 h 30', '1,5 h', '-1 d', '1 month', '2 4 h', 'h', '1e3 s'])
    expect(parseDuration(text), text).toBeUndefined();
});

test('a hex dump shows each byte, and its character if it has one', () => {
  expect(hexDump(Buffer.from('Headway\0\xff', 'latin1')).split('\n')).toEqual([
    '000000  48 65 61 64 77 61 79 00  Headway.',
    '000008  ff                       .',
  ]);
});

test('rates come from counters, and a restart or a pause leaves a gap', () => {
  const history = new History();
  const record = (uptimeMs, atSec, ...written) => {
    const partitions = written.map((bytesIn) => ({ bytesIn, messagesIn: 0, bytesOut: 0 }));
    const stream = { uuid: 'u', partitions, groups: [], throttles: 0 };
    history.record({ uptimeMs, pools: [{ streams: [stream] }] }, atSec);
    return history.of(stream);
  };
  record(10_000, 0, 500, 500);
  expect(record(12_000, 2, 700, 1100)).toMatchObject([{ bytesIn: 400, busiestBytesIn: 300 }]);
  expect(record(100, 3, 0, 0).at(-1)).toEqual({ atSec: 3 });
  expect(record(1100, 4, 50, 0).at(-1)).toMatchObject({ bytesIn: 50 });
  expect(record(16_100, 19, 900, 0).at(-1)).toEqual({ atSec: 19 });
  expect(record(400_000, 400, 900, 0)).toHaveLength(1);
});

test('an answer tells a repeat after a commit from one after a failure, for each group', () => {
  const attempt = (group, outcome) => ({
    group,
    partition: 0,
    outcome,
    ...(outcome === 'failed' && { explanation: 'It left.' }),
  });
  const attempts = [
    attempt('a', 'succeeded'),
    attempt('b', 'failed'),
    attempt('a', 'failed'),
    attempt('a', 'pending'),
  ];
  const [first, second] = answersFor(7, attempts, 'all');
  expect(first.headline).toBe('In partition 0, a got offset 7 three times');
  expect(first.steps.map(({ ending }) => ending)).toEqual([
    expect.stringContaining('the group was reset'),
    'It left. So it was delivered again.',
    'It has not been committed yet.',
  ]);
  expect(second.headline).toBe('In partition 0, b got offset 7 once');
  expect(answersFor(7, [attempt('b', 'failed')], 'failures')[0].headline).toContain('at least once');
});
