import { expect, test } from 'vitest';
import { keyed, openTestService } from '../support/service.ts';

const EVERYTHING = { limit: 1e6, maxBytes: 1e9 };

test('a load passes the rate, the size of a request and any fault, and keeps order, headers and partitions', async () => {
  const { service, stream } = await openTestService({ spec: 'pool/events:2' });
  service.faults.add({ kind: 'offset-gap', size: 10 });
  const messages = Array.from({ length: 5000 }, (_, index) => keyed(null, `${index}`.padEnd(1000)));
  const headed = { ...keyed('k', null), partition: 1, headers: [{ key: 'é', value: null }] };
  const entries = await service.puts.load(stream, [...messages, headed]);
  expect(entries.slice(-2)).toMatchObject([
    { partition: 1, offset: 2499 },
    { partition: 1, offset: 2500 },
  ]);
  const records = await service.partitions.get(stream, 1).peek(0, EVERYTHING);
  expect(records.pop()).toMatchObject({ value: null, headers: headed.headers });
  expect(records.map(({ value }) => Number(value))).toEqual(records.map(({ offset }) => 2 * offset + 1));
});

test.each([
  ['Key size', keyed('k'.repeat(257), '')],
  ['Request size', keyed(null, 'v'.repeat(2 ** 20 + 1))],
  ['not found', { ...keyed(null, ''), partition: 2 }],
])('a load with one bad message stores nothing: %s', async (reason, bad) => {
  const { service, stream } = await openTestService({ spec: 'pool/events:2' });
  await expect(service.puts.load(stream, [keyed(null, 'good'), bad])).rejects.toThrow(reason);
  expect(service.partitions.of(stream).map(({ endOffset }) => endOffset)).toEqual([0, 0]);
});
