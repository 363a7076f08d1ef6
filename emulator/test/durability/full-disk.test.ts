import { expect, test } from 'vitest';
import { isActive, parseStreamSpec } from '../../src/streams/index.ts';
import { FakeDisk } from '../log/support/fake-disk.ts';
import { keyed } from '../support/service.ts';
import { serviceOn } from './failures.ts';

const HOUR_MS = 3_600_000;
const LARGE = [keyed(null, 'x'.repeat(100_000))];

/** Not one byte is free. */
function fillUp(disk: FakeDisk) {
  disk.capacityBytes = [...disk.files().values()].reduce((sum, bytes) => sum + bytes.length, 0);
}

async function onFullDisk() {
  const disk = new FakeDisk();
  const { service } = await serviceOn(disk, { fixtures: [parseStreamSpec('pool/kept:1')] });
  const large = await service.ensureStream(parseStreamSpec('pool/large:1'));
  for (let count = 0; count < 4; count++) await service.puts.put(large, LARGE);
  await service.advanceClock(HOUR_MS);
  expect(await service.storageFailure()).toBeUndefined();
  fillUp(disk);
  const put = async () => service.puts.put(await service.ensureStream(parseStreamSpec('pool/kept:1')), LARGE);
  return { disk, service, large, put };
}

test.each([
  ['deleting a stream', (service, { id }) => service.streams.delete(id)],
  ['a shorter retention', (service, { id }) => service.settings.patch(id, { retention_ttl: 60 })],
  ['moving the clock', (service) => service.advanceClock(24 * HOUR_MS)],
  ['a reset', (service) => service.reset()],
])('on a full disk, %s works, makes room and outlasts a power cut', async (_, makeRoom) => {
  const { disk, service, large, put } = await onFullDisk();
  expect(await service.storageFailure()).toMatch('no space left');
  await expect(put()).rejects.toThrow('no space left');

  await makeRoom(service, large);
  expect(await service.storageFailure()).toBeUndefined();
  expect(await put()).toMatchObject([{ offset: 0 }]);
  const restarted = (await serviceOn(disk.afterPowerCut())).service;
  expect(restarted.streams.all()).toEqual(service.streams.all());
  expect(restarted.clock.offsetMs).toBe(service.clock.offsetMs);
});

test('producers that keep on writing do not take the room that a deletion was lent', async () => {
  const { disk, service, large } = await onFullDisk();
  const kept = await service.ensureStream(parseStreamSpec('pool/kept:1'));
  let isDeleting = true;
  const producing = (async () => {
    while (isDeleting) await service.puts.put(kept, [keyed(null, 'small')]).catch(() => {});
  })();
  const usedBy = () => service.partitions.get(kept, 0).endOffset;
  let storedBeforeRoom = 0;
  disk.before = async (name) => {
    if (name === 'remove') storedBeforeRoom = usedBy();
    await new Promise(setImmediate);
  };
  await service.streams.delete(large.id).finally(() => {
    isDeleting = false;
  });
  await producing;
  expect(storedBeforeRoom).toBe(0);
});

test('when others have filled the disk, every empty stream can still be deleted, one by one', async () => {
  const disk = new FakeDisk();
  const { service } = await serviceOn(disk);
  for (let index = 0; index < 30; index++) await service.ensureStream(parseStreamSpec(`s${index}`));
  fillUp(disk);
  for (const { id } of service.streams.all()) await service.streams.delete(id);
  expect(service.streams.all().filter(isActive)).toEqual([]);
  await expect(service.ensureStream(parseStreamSpec('more'))).rejects.toThrow('no space left');
  expect(await service.storageFailure()).toMatch('no space left');
});

test('a disk with room only for small writes is failing, once a larger one has been refused', async () => {
  const { disk, service, put } = await onFullDisk();
  disk.capacityBytes += 50_000;
  await expect(put()).rejects.toThrow('no space left');
  expect(await service.storageFailure()).toMatch('no space left');
  disk.capacityBytes += 100_000;
  expect(await service.storageFailure()).toBeUndefined();
  await put();
});
