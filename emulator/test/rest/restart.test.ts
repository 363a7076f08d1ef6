import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../testing/folder.ts';
import { emulatorWithSdk } from './support/emulator.ts';
import { expectRefusal } from './support/sdk.ts';

/** `restart` gives the same stream on a new emulator. */
async function durableStream(...texts) {
  const dataDir = temporaryFolder();
  const { emulator, oci } = await emulatorWithSdk({ dataDir });
  const stream = await oci.stream();
  await stream.put(...texts);
  async function restart() {
    await emulator.close();
    return (await emulatorWithSdk({ dataDir })).oci.open({ id: stream.id });
  }
  return { emulator, stream, restart };
}

test('a partition cursor carries on', async () => {
  const { stream, restart } = await durableStream('a', 'b');
  const reader = await stream.cursor();
  await reader.read(1);
  expect(await (await restart()).reader(reader.cursor).read()).toEqual(['b']);
});

test.each(['get', 'commit'])("a group cursor's %s commits what it read before", async (call) => {
  const { stream, restart } = await durableStream('a', 'b');
  const reader = await stream.join('one');
  await reader.read(1);
  const restarted = await restart();
  await restarted.reader(reader.cursor)[call]();
  expect(await restarted.reservations()).toMatchObject([{ committedOffset: 0, reservedInstance: 'one' }]);
});

test('an instance that had timed out still cannot commit', async () => {
  const { emulator, stream, restart } = await durableStream('a');
  const reader = await stream.join('one');
  await reader.read();
  await emulator.clock.advance(30_000);
  await expectRefusal(
    (await restart()).reader(reader.cursor).commit(),
    400,
    'InvalidParameter',
    'unreserved',
  );
});

test('a cursor from before an UpdateGroup does not undo it', async () => {
  const { stream, restart } = await durableStream('a');
  const reader = await stream.join('one');
  await reader.read();
  await stream.moveGroup({ type: 'TRIM_HORIZON' });
  expect(await (await restart()).reader(reader.cursor).read()).toEqual(['a']);
});

test('a group that started at LATEST and never committed keeps its start', async () => {
  const { stream, restart } = await durableStream('before');
  await stream.join('one', { type: 'LATEST' });
  await stream.put('after');
  expect(await (await (await restart()).join('one', { type: 'LATEST' })).read()).toEqual(['after']);
});
