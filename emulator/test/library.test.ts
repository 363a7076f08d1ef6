import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../testing/folder.ts';
import { startEmulator } from '../src/index.ts';
import { connect, expectRefusal } from './rest/support/sdk.ts';
import { emulatorForTest } from './support/emulator.ts';

test('two emulators run side by side, and close() removes the temporary folder', async () => {
  const [first, second] = await Promise.all([emulatorForTest(), emulatorForTest()]);
  expect(new Set([first.port, first.kafkaPort, second.port, second.kafkaPort]).size).toBe(4);
  expect(existsSync(first.caPath)).toBe(true);
  await first.close();
  expect(existsSync(dirname(first.caPath))).toBe(false);
  await expect(fetch(first.endpoint)).rejects.toThrow();
});

test('a start that fails lets go of its folder and its other port', async () => {
  const { port } = await emulatorForTest();
  const dataDir = temporaryFolder();
  await expect(startEmulator({ dataDir, port })).rejects.toMatchObject({ code: 'EADDRINUSE' });
  expect((await emulatorForTest({ dataDir })).streams.list()).toEqual([]);
});

test('a reset empties the emulator, and the settings of its first streams still work', async () => {
  const emulator = await emulatorForTest({ streams: ['shop/orders:1'] });
  const env = emulator.env();
  const oci = connect({ endpoint: env.OCI_STREAMING_ENDPOINT });
  const orders = oci.open({ id: env.OCI_STREAM_ID });
  await emulator.streams.create('shop/extra:1');
  await orders.put('old');
  const reader = await orders.join('reader');
  await emulator.clock.advance(100_000);
  emulator.faults.add({ kind: 'error' });

  await emulator.reset();
  expect(emulator.env()).toEqual(env);
  expect(emulator.streams.list()).toEqual([emulator.streams.find('shop/orders')]);
  expect(emulator.clock.now()).toBeLessThanOrEqual(Date.now());
  await expectRefusal(reader.get(), 400, 'InvalidParameter');
  await expectRefusal(orders.committed(), 404, 'NotAuthorizedOrNotFound');
  expect((await orders.put('new')).entries).toMatchObject([{ offset: 0 }]);
});
