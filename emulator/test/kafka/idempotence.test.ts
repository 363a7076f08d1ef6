import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../testing/folder.ts';
import { startBroker, storedValues } from './support/broker.ts';
import { confluent, kafkajs } from './support/clients.ts';
import { batchOf, resealed, startRaw } from './support/raw-client.ts';

function sequenced(epoch, sequence, ...values) {
  const batch = batchOf(...values);
  batch.writeBigInt64BE(7n, 43);
  batch.writeInt16BE(epoch, 51);
  batch.writeInt32BE(sequence, 53);
  return resealed(batch);
}

test('under oci an idempotent producer fails, and the log says to turn idempotence off', async () => {
  const { env, log } = await startBroker();
  const connect = kafkajs(env).producer({ idempotent: true, retry: { retries: 1, initialRetryTime: 1 } });
  await expect(connect).rejects.toThrow();
  expect(log()).toContain('enable.idempotence=false');
});

test('a transactional producer fails at once, and the log says why', async () => {
  const { env, log } = await startBroker({ profile: 'open' });
  await expect(confluent(env).producer({ 'transactional.id': 'one' })).rejects.toThrow(/Transaction/i);
  expect(log()).toContain('Remove transactional.id');
});

test('a repeated batch gets its first offset, and a gap or an old epoch is refused', async () => {
  const { env, raw } = await startRaw();
  expect(await raw.produce(sequenced(0, 0, 'a', 'b'))).toMatchObject({ errorCode: 0, baseOffset: 0 });
  expect(await raw.produce(sequenced(0, 2, 'c'))).toMatchObject({ errorCode: 0, baseOffset: 2 });
  expect(await raw.produce(sequenced(0, 0, 'a', 'b'))).toMatchObject({ errorCode: 0, baseOffset: 0 });
  expect(await raw.produce(sequenced(0, 4, 'gap'))).toMatchObject({ errorCode: 45 });
  expect(await raw.produce(sequenced(1, 3, 'new epoch, not from 0'))).toMatchObject({ errorCode: 45 });
  expect(await raw.produce(sequenced(1, 0, 'd'))).toMatchObject({ errorCode: 0, baseOffset: 3 });
  expect(await raw.produce(sequenced(0, 3, 'old epoch'))).toMatchObject({ errorCode: 47 });
  expect(await storedValues(env)).toEqual(['a', 'b', 'c', 'd']);
});

test('sequences wrap at 2^31', async () => {
  const { raw } = await startRaw();
  await raw.produce(sequenced(0, 2 ** 31 - 1, 'a', 'b'));
  expect(await raw.produce(sequenced(0, 1, 'c'))).toMatchObject({ errorCode: 0, baseOffset: 2 });
});

test('a batch that is repeated after a restart is still stored once', async () => {
  const dataDir = temporaryFolder();
  const before = await startRaw({ dataDir });
  await before.raw.produce(sequenced(0, 0, 'a'));
  await before.emulator.close();
  const { env, raw } = await startRaw({ dataDir });
  expect(await raw.produce(sequenced(0, 0, 'a'))).toMatchObject({ errorCode: 0, baseOffset: 0 });
  expect(await storedValues(env)).toEqual(['a']);
});
