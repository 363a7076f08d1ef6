import fc from 'fast-check';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../testing/folder.ts';
import { isActive, StreamingError } from '../../src/streams/index.ts';
import { emulatorForTest } from '../support/emulator.ts';
import { recordingLogger } from '../support/recording-logger.ts';
import { openTestService } from '../support/service.ts';

const NAMES = ['a', 'b', 'c'];
const step = fc.record({
  action: fc.constantFrom('create', 'create', 'rename', 'move', 'delete', 'forget'),
  name: fc.constantFrom(...NAMES),
  pick: fc.nat(20),
});

test('after any changes, and a restart, each look-up agrees with a scan', async () => {
  const opened = await openTestService({ profile: 'open' });
  let { service } = opened;
  const pools = [service.pools.default, service.pools.find('pool')];
  function expectAgreement() {
    const active = service.streams.all().filter(isActive);
    expect(service.catalog.lookup.partitionsInUse).toBe(
      active.reduce((sum, each) => sum + each.partitions, 0),
    );
    for (const pool of pools) {
      const own = active.filter(({ poolId }) => poolId === pool.id);
      for (const name of NAMES)
        expect(service.streams.findTopic(pool, name)).toEqual(own.find((each) => each.name === name));
      for (const stream of service.streams.all()) {
        expect(service.streams.findTopicByUuid(pool, stream.uuid)).toEqual(
          own.includes(stream) ? stream : undefined,
        );
      }
    }
    for (const name of NAMES) {
      expect(new Set(service.streams.named(name))).toEqual(
        new Set(service.streams.all().filter((each) => each.name === name)),
      );
    }
  }

  for (const { action, name, pick } of fc.sample(step, { seed: 4, numRuns: 150 })) {
    const active = service.streams.all().filter(isActive);
    const id = active[pick % active.length]?.id ?? 'none';
    const poolId = pools[pick % 2].id;
    const actions = {
      create: () => service.streams.create({ name, poolId, partitions: 1 + (pick % 3) }),
      rename: () => service.settings.patch(id, { stream: name }),
      move: () => service.streams.update(id, { poolId }),
      delete: () => service.streams.delete(id),
      forget: () => service.advanceClock(40 * 86_400_000),
    };
    await actions[action]().catch((error) => expect(error).toBeInstanceOf(StreamingError));
    expectAgreement();
  }
  await opened.close();
  ({ service } = await openTestService({ profile: 'open', path: opened.path }));
  expectAgreement();
});

test('only the newest 1,000 deleted resources of a kind are remembered', async () => {
  const { service } = await openTestService();
  const ids = [];
  while (ids.length < 1002) {
    ids.push((await service.pools.create({ name: 'brief', compartmentId: 'c' })).resource.id);
    await service.pools.delete(ids.at(-1));
  }
  await service.advanceClock(0);
  expect(service.pools.named('brief').map(({ id }) => id)).toEqual(ids.slice(2));
});

test('a pool that cannot be deleted says why', async () => {
  const { service, stream } = await openTestService();
  for (const name of ['b', 'c', 'd', 'e'])
    await service.streams.create({ name, poolId: stream.poolId, partitions: 1 });
  const refusalOf = (id) => service.pools.delete(id).catch(({ explanation }) => explanation);
  expect(await refusalOf(stream.poolId)).toContain('still holds events, b, c and 2 more');
  expect(await refusalOf(service.pools.default.id)).toContain('default pool');
});

async function restartable() {
  const options = { dataDir: temporaryFolder(), streams: ['pool/orders:30'] };
  const { logger, log } = recordingLogger();
  const setting = { log, emulator: await emulatorForTest(options) };
  setting.restart = async () => {
    await setting.emulator.close();
    setting.emulator = await emulatorForTest({ ...options, logger });
    return setting.emulator.streams.list();
  };
  return setting;
}

test.for([0, 2])(
  'a start-up stream that was deleted %i times, then renamed, has no twin after a restart',
  async (deletions) => {
    const setting = await restartable();
    for (let count = 0; count < deletions; count++) {
      await setting.emulator.streams.delete(setting.emulator.streams.find('orders').id);
      await setting.restart();
    }
    const { id } = setting.emulator.streams.find('orders');
    await setting.emulator.streams.updateSettings(id, { stream: 'sales' });
    expect(await setting.restart()).toMatchObject([{ id, name: 'sales' }]);
    expect(setting.log()).toContain('pool/orders is now pool/sales');
    expect(await setting.emulator.streams.create('pool/orders:1')).toMatchObject({ name: 'orders' });
  },
);

test('nor has one whose pool was renamed', async () => {
  const setting = await restartable();
  const { id, poolId } = setting.emulator.streams.find('orders');
  await fetch(`${setting.emulator.endpoint}/20180418/streampools/${poolId}`, {
    method: 'PUT',
    body: '{"name":"shop"}',
  });
  expect(await setting.restart()).toMatchObject([{ id, poolId }]);
  expect(setting.log()).toContain('is now shop/orders');
});
