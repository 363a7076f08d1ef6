import fc from 'fast-check';
import { expect, test } from 'vitest';
import { History } from '../../src/console/page/state/history.ts';
import { answersFor } from '../../src/console/page/stream/deliveries/answer.ts';
import {
  hexDump,
  jsonTokens,
  withoutSharedOpenings,
} from '../../src/console/page/stream/messages/value-text.ts';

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

test('rows leave out a long opening only where they share it', () => {
  const json = (type, id) => JSON.stringify({ type: type.repeat(40), id });
  expect(withoutSharedOpenings([json('a', 1), json('b', 2), null, json('a', 3)])).toEqual([
    '{…"id":1}',
    json('b', 2),
    null,
    '{…"id":3}',
  ]);
});

test('a hex dump shows each byte, and its character if it has one', () => {
  expect(hexDump(Buffer.from('Headway\0\xff', 'latin1')).split('\n')).toEqual([
    '000000  48 65 61 64 77 61 79 00  Headway.',
    '000008  ff                       .',
  ]);
});

test('rates come from counters, and a restart makes no false one', () => {
  const history = new History();
  const record = (uptimeMs, atSec, ...written) => {
    const partitions = written.map((bytesIn) => ({ bytesIn, messagesIn: 0, bytesOut: 0 }));
    const stream = { uuid: 'u', partitions, groups: [], throttles: 0 };
    history.record({ uptimeMs, pools: [{ streams: [stream] }] }, atSec);
    return history.of(stream);
  };
  record(10_000, 0, 500, 500);
  expect(record(12_000, 2, 700, 1100)).toMatchObject([{ bytesIn: 400, busiestBytesIn: 300 }]);
  expect(record(100, 3, 0, 0)).toHaveLength(1);
  expect(record(1100, 400, 50, 0)).toMatchObject([{ bytesIn: 50 }]);
});

test('an answer tells a repeat after a commit from one after a failure, for each group', () => {
  const attempt = (group, outcome) => ({ group, partition: 0, outcome, explanation: 'It left.' });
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
