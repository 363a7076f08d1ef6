import { expect, test } from 'vitest';
import { openTestService } from '../support/service.ts';

const DAY_MS = 24 * 3_600_000;

test('groups that race for the last places do not pass the quota', async () => {
  const { service, stream } = await openTestService();
  const outcomes = await Promise.allSettled(
    Array.from({ length: 60 }, (_, n) => service.groups.use(stream, `g${n}`)),
  );
  expect(outcomes.filter(({ reason }) => reason?.kind === 'over-quota')).toHaveLength(10);
  expect(service.groups.namesOn(stream)).toHaveLength(50);
});

test('a commit by a group over the quota stores nothing', async () => {
  const { service, stream } = await openTestService();
  for (let n = 0; n < 50; n++) await service.groups.use(stream, `g${n}`);
  const commit = service.groups.commit(stream, 'late', [{ partition: 0, nextOffset: 1 }], 'kafka');
  await expect(commit).rejects.toMatchObject({ kind: 'over-quota' });
  expect(service.groups.committed(stream, 'late', 0)).toBeUndefined();
});

test('commits sent together are stored in the order they came', async () => {
  const { service, stream } = await openTestService();
  const commit = (nextOffset) => service.groups.commit(stream, 'g', [{ partition: 0, nextOffset }], 'kafka');
  await Promise.all([1, 2, 3, 4].map(commit));
  expect(service.groups.committed(stream, 'g', 0).nextOffset).toBe(4);
});

test.each([
  ['before', 0, 'fulfilled'],
  ['during', 20, 'rejected'],
])('a commit that comes just %s a reset cannot undo it', async (_, microtasks, status) => {
  const { service, stream } = await openTestService();
  await service.groups.use(stream, 'g');
  const reset = service.groups.reset(stream, 'g', { type: 'TRIM_HORIZON' });
  for (let waited = 0; waited < microtasks; waited++) await undefined;
  const commit = service.groups.commit(stream, 'g', [{ partition: 0, nextOffset: 7 }], 'rest');
  expect(await Promise.allSettled([reset, commit])).toMatchObject([{ status: 'fulfilled' }, { status }]);
  expect(service.groups.committed(stream, 'g', 0).nextOffset).toBe(0);
});

test('a group vanishes with its commits once it is unused for the retention period', async () => {
  const { service, stream } = await openTestService();
  for (const group of ['idle', 'busy']) {
    await service.groups.commit(stream, group, [{ partition: 0, nextOffset: 0 }], 'rest');
  }
  await service.advanceClock(DAY_MS - 1);
  await service.groups.use(stream, 'busy');
  await service.advanceClock(1);
  expect(service.groups.namesOn(stream)).toEqual(['busy']);
  expect(service.groups.committed(stream, 'idle', 0)).toBeUndefined();
});
