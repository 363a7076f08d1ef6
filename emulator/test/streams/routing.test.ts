import { expect, test } from 'vitest';
import { partitionForKey } from '../../src/streams/messages/murmur2.ts';
import { keyed, openTestService } from '../support/service.ts';

// The hashes that Apache Kafka's own tests expect of these keys.
test.each([
  ['21', -973932308],
  ['foobar', -790332482],
  ['a-little-bit-long-string', -985981536],
  ['abc', 479470107],
])('the key %s goes where Java sends it', (key, hash) => {
  expect(partitionForKey(Buffer.from(key), 2 ** 31)).toBe(hash & 0x7fffffff);
});

test('keyless messages take turns across puts', async () => {
  const { service, stream } = await openTestService({ spec: 'pool/events:3' });
  const put = () => service.puts.put(stream, [keyed(null, 'a'), keyed(null, 'b')]);
  const entries = [...(await put()), ...(await put())];
  expect(entries.map(({ partition, offset }) => `${partition}@${offset}`)).toEqual([
    '0@0',
    '1@0',
    '2@0',
    '0@1',
  ]);
});
