import { expect, test } from 'vitest';
import { contract, emulatorTest } from '../support/contract.ts';
import { expectRefusal } from '../support/sdk.ts';

const HOUR_MS = 3_600_000;
const UNRESERVED = [400, 'InvalidParameter', 'Trying to commit unreserved partition'];
const manual = { commitOnGet: false };

contract('groups', (oci) => {
  async function streamOf(...texts) {
    const stream = await oci.stream();
    const { entries } = await stream.put(...texts);
    return { ...stream, offsets: entries.map(({ offset }) => offset) };
  }

  test('by default a get commits the batch before, so a crash redelivers the last one', async () => {
    const stream = await streamOf('a', 'b', 'c', 'd');
    const reader = await stream.join('one');
    expect(await reader.read(2)).toEqual(['a', 'b']);
    expect(await stream.committed()).toEqual([-1]);
    expect(await reader.read(2)).toEqual(['c', 'd']);
    expect(await stream.committed()).toEqual([stream.offsets[1]]);
    expect(await (await stream.join('one')).read()).toEqual(['c', 'd']);
  });

  test('without commitOnGet only a commit stores offsets, and a heartbeat keeps the place', async () => {
    const stream = await streamOf('a', 'b', 'c');
    const reader = await stream.join('one', manual);
    expect(await reader.read(1)).toEqual(['a']);
    await reader.heartbeat();
    expect(await reader.read(1)).toEqual(['b']);
    expect(await stream.committed()).toEqual([-1]);
    await reader.commit();
    expect(await stream.committed()).toEqual([stream.offsets[1]]);
    expect(await reader.read()).toEqual(['c']);
  });

  test('a get that is sent again gives the same batch', async () => {
    const stream = await streamOf('a', 'b', 'c');
    const reader = await stream.join('one');
    await reader.read(1);
    const retry = stream.reader(reader.cursor);
    expect([await reader.read(1), await retry.read(1)]).toEqual([['b'], ['b']]);
  });

  test('the first cursor fixes where a group starts', async () => {
    const stream = await streamOf('before');
    await stream.join('one', { type: 'LATEST' });
    await stream.put('after');
    expect(await (await stream.join('one', { type: 'TRIM_HORIZON' })).read()).toEqual(['after']);
    expect(await stream.committed()).toEqual([-1]);
  });

  test('a group can start at a time', async () => {
    const stream = await streamOf('before');
    await oci.advance?.(1);
    const time = new Date((await stream.put('at')).entries[0].timestamp);
    expect(await (await stream.join('one', { type: 'AT_TIME', time })).read()).toEqual(['at']);
  });

  test('an instance without a name gets a UUID', async () => {
    const stream = await streamOf('a');
    await (await stream.join()).get();
    expect(await stream.reservations()).toMatchObject([
      {
        partition: '0',
        reservedInstance: expect.stringMatching(/^[0-9a-f-]{36}$/),
        timeReservedUntil: expect.any(String),
      },
    ]);
  });

  test('partitions are spread evenly, and a spare instance gets nothing', async () => {
    const stream = await oci.stream({ partitions: 2 });
    const readers = [await stream.join('one'), await stream.join('two'), await stream.join('spare')];
    for (const reader of readers) await reader.get();
    await stream.put(...'abcdefghijklmnopqrst');
    const batches = await Promise.all(readers.map((reader) => reader.read()));
    expect(batches.filter((batch) => batch.length === 0)).toHaveLength(1);
    expect(batches.flat().sort().join('')).toBe('abcdefghijklmnopqrst');
    expect(new Set(await stream.owners()).size).toBe(2);
  });

  emulatorTest('a busy partition does not starve the others', async () => {
    const stream = await oci.stream({ partitions: 3 });
    await stream.put(...'x'.repeat(30));
    const reader = await stream.join('one');
    const partitions = [];
    for (let n = 0; n < 3; n++) partitions.push((await reader.get(1)).items[0].partition);
    expect(partitions.sort()).toEqual(['0', '1', '2']);
  });

  emulatorTest(
    'after 30 silent seconds another instance takes over, and the old one cannot commit',
    async () => {
      const stream = await streamOf('a', 'b');
      const [old, spare] = [await stream.join('old', manual), await stream.join('spare', manual)];
      await old.read();
      await oci.advance(20_000);
      expect(await spare.read()).toEqual([]);
      await oci.advance(10_000);
      expect(await spare.read(1)).toEqual(['a']);
      await expectRefusal(old.commit(), ...UNRESERVED);
      await old.heartbeat();
      await expectRefusal(old.commit(), ...UNRESERVED);
      expect(await stream.reservations()).toMatchObject([{ reservedInstance: 'spare', committedOffset: -1 }]);
    },
  );

  emulatorTest('a get by an instance that lost its partition commits nothing, and is not told', async () => {
    const stream = await streamOf('a');
    const old = await stream.join('old');
    await old.read();
    await oci.advance(30_000);
    await stream.join('new');
    expect(await old.read()).toEqual([]);
    expect(await stream.committed()).toEqual([-1]);
  });

  emulatorTest('a slow instance that is alone cannot commit, but its next get carries on', async () => {
    const stream = await streamOf('a', 'b');
    const reader = await stream.join('slow');
    await reader.read(1);
    await oci.advance(30_000);
    expect(await stream.owners()).toEqual([undefined]);
    await expectRefusal(reader.commit(), ...UNRESERVED);
    expect(await reader.read()).toEqual(['b']);
  });

  emulatorTest.each(['heartbeat', 'commit'])('a %s extends the reservation by timeoutInMs', async (call) => {
    const stream = await streamOf('a');
    const reader = await stream.join('one', { timeoutInMs: 60_000 });
    await oci.advance(40_000);
    await reader[call]();
    await oci.advance(40_000);
    expect(await stream.owners()).toEqual(['one']);
    await oci.advance(20_000);
    expect(await stream.owners()).toEqual([undefined]);
  });

  test('UpdateGroup moves live instances, whatever they had read', async () => {
    const stream = await streamOf('a');
    await oci.advance?.(1);
    const time = new Date((await stream.put('b')).entries[0].timestamp);
    const reader = await stream.join('one');
    await reader.read();
    await stream.moveGroup({ type: 'TRIM_HORIZON' });
    expect(await reader.read()).toEqual(['a', 'b']);
    await stream.moveGroup({ type: 'AT_TIME', time });
    expect(await reader.read()).toEqual(['b']);
    await stream.put('skipped');
    await stream.moveGroup({ type: 'LATEST' });
    expect(await reader.read()).toEqual([]);
    await stream.moveGroup({ time });
    expect(await reader.read()).toEqual(['b', 'skipped']);
  });

  emulatorTest('a commit of what was read before an UpdateGroup is refused', async () => {
    const stream = await streamOf('a');
    const reader = await stream.join('one', manual);
    await reader.read();
    await stream.moveGroup({ type: 'TRIM_HORIZON' });
    await reader.heartbeat();
    await expectRefusal(reader.commit(), ...UNRESERVED);
  });

  emulatorTest('a group behind retention is stuck until UpdateGroup', async () => {
    const stream = await streamOf('a', 'b');
    const first = await stream.join('one');
    await first.read(1);
    await first.commit();
    await oci.advance(23 * HOUR_MS);
    await stream.join('one');
    await stream.put('c');
    await oci.advance(2 * HOUR_MS);

    const reader = await stream.join('one');
    const outside = 'The cursor is outside the retention period and is now invalid';
    await expectRefusal(reader.get(), 400, 'InvalidParameter', outside);
    await expectRefusal((await stream.join('one')).get(), 400, 'InvalidParameter', outside);
    await stream.moveGroup({ type: 'TRIM_HORIZON' });
    expect(await reader.read()).toEqual(['c']);
  });

  emulatorTest('a group unused for the retention period vanishes', async () => {
    const stream = await streamOf('a');
    await stream.join('one');
    await oci.advance(25 * HOUR_MS);
    await expectRefusal(stream.reservations(), 404, 'NotAuthorizedOrNotFound');
    await stream.put('b');
    expect(await (await stream.join('one')).read()).toEqual(['b']);
  });

  test('an unknown group cannot be read or moved, and a partition cursor cannot commit', async () => {
    const stream = await oci.stream();
    await expectRefusal(stream.reservations(), 404, 'NotAuthorizedOrNotFound');
    await expectRefusal(stream.moveGroup({ type: 'LATEST' }), 404, 'NotAuthorizedOrNotFound');
    await expectRefusal((await stream.cursor()).commit(), 400, 'InvalidParameter');
    await expectRefusal((await stream.cursor()).heartbeat(), 400, 'InvalidParameter');
  });
});
