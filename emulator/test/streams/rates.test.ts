import { expect, test } from 'vitest';
import { keyed, openTestService } from '../support/service.ts';

const admitted = (service, call, times) =>
  Array.from({ length: times }, () => service.gate.admit(call)).filter(({ refusal }) => !refusal).length;

test('a burst is let through, and then five calls a second', async () => {
  const { service, stream } = await openTestService();
  const commit = { operation: 'commit', via: 'rest', stream, group: 'g' };
  expect(admitted(service, commit, 50)).toBe(10);
  expect(admitted(service, { ...commit, group: 'other' }, 50)).toBe(10);
  expect(admitted(service, { operation: 'admin', via: 'rest' }, 150)).toBe(100);
  await service.advanceClock(1000);
  expect(admitted(service, commit, 50)).toBe(5);
});

test('Kafka is served over the rate, and told how long to wait', async () => {
  const { service, stream } = await openTestService();
  const verdicts = [1, 2, 3, 4].map(() => service.gate.allowWrite(stream, 0, 1_000_000, 'kafka'));
  expect(verdicts).toEqual([0, 0, 1000, 2000].map((throttleMs) => ({ throttleMs })));
});

test('a put fails only for the partition that is over its rate', async () => {
  const { service, stream } = await openTestService({ spec: 'pool/events:2' });
  service.gate.allowWrite(stream, 0, 2_000_000, 'rest');
  const entries = await service.puts.put(stream, [keyed(null, 'a'), keyed(null, 'b')]);
  expect(entries).toMatchObject([{ error: '429' }, { partition: 1, offset: 0 }]);
  await expect(service.puts.put(stream, [keyed(null, 'c')])).rejects.toMatchObject({ kind: 'throttled' });
  expect(service.refusals.recent()).toMatchObject([
    { explanation: expect.stringContaining('1 MB'), times: 2 },
  ]);
});

test('the open profile has no rates', async () => {
  const { service, stream } = await openTestService({ profile: 'open' });
  expect(admitted(service, { operation: 'get', via: 'rest', stream }, 500)).toBe(500);
});

test('a fault applies to its operation and stream, for its count or its time', async () => {
  const { service, stream } = await openTestService({ profile: 'open' });
  const get = { operation: 'get', via: 'rest', stream };
  service.faults.add({ kind: 'error', operation: 'put' });
  service.faults.add({ kind: 'error', stream: 'another' });
  service.faults.add({ kind: 'error', stream: 'events', count: 2 });
  expect(admitted(service, get, 5)).toBe(3);

  service.faults.add({ kind: 'throttle', durationMs: 1000 });
  expect(admitted(service, get, 5)).toBe(0);
  await service.advanceClock(1000);
  expect(admitted(service, get, 5)).toBe(5);
});

test('a bad fault is refused by the name of its field', async () => {
  const { service } = await openTestService();
  expect(() => service.faults.add({ kind: 'latency', delayMs: -1 })).toThrow('delayMs');
  expect(() => service.faults.add({ kind: 'error', times: 2 })).toThrow('times');
  expect(service.faults.list()).toEqual([]);
});
