import { expect, test } from 'vitest';
import { contract, emulatorTest } from '../support/contract.ts';
import { base64, expectRefusal, MEGABYTE } from '../support/sdk.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 3_600_000;
const MIB = 1024 * 1024;

contract('messages and partition cursors', (oci) => {
  test('a message reads back as it was put, where the reply said', async () => {
    const stream = await oci.stream();
    const binary = base64([0, 255, 254, 10]);
    const { failures, entries } = await stream.putEntries([
      { key: binary, value: binary },
      { value: base64('b') },
    ]);
    expect(failures).toBe(0);
    expect(entries).toMatchObject([{ partition: '0', offset: 0 }, { partition: '0' }]);
    expect((await (await stream.cursor()).get()).items).toEqual([
      { stream: stream.created.name, key: binary, value: binary, ...entries[0] },
      { stream: stream.created.name, key: null, value: base64('b'), ...entries[1] },
    ]);
  });

  test('a key keeps to one partition, and messages without one are spread', async () => {
    const stream = await oci.stream({ partitions: 3 });
    const keyed = Array.from({ length: 30 }, (_, n) => ({ key: base64(`key-${n}`), value: base64('v') }));
    const partitions = ({ entries }) => entries.map(({ partition }) => partition);
    const first = partitions(await stream.putEntries(keyed));
    expect(partitions(await stream.putEntries(keyed))).toEqual(first);
    expect(new Set(first).size).toBe(3);
    expect(new Set(partitions(await stream.put(...'x'.repeat(30)))).size).toBe(3);
  });

  test('each get gives the next cursor, and an old one can be used again', async () => {
    const stream = await oci.stream();
    await stream.put('a', 'b', 'c');
    const reader = await stream.cursor();
    const start = reader.cursor;
    expect([await reader.read(2), await reader.read(2), await reader.read(2)]).toEqual([
      ['a', 'b'],
      ['c'],
      [],
    ]);
    await stream.put('d');
    expect(await reader.read()).toEqual(['d']);
    expect(await stream.reader(start).read(1)).toEqual(['a']);
  });

  test('LATEST reads only what is put after the cursor is made', async () => {
    const stream = await oci.stream();
    await stream.put('before');
    const reader = await stream.cursor('LATEST');
    await stream.put('after');
    expect(await reader.read()).toEqual(['after']);
  });

  test('AT_OFFSET and AFTER_OFFSET start at and after an offset that the stream holds', async () => {
    const stream = await oci.stream();
    const { entries } = await stream.put('a', 'b', 'c');
    const { offset } = entries[1];
    expect(await (await stream.cursor('AT_OFFSET', { offset })).read()).toEqual(['b', 'c']);
    expect(await (await stream.cursor('AFTER_OFFSET', { offset })).read()).toEqual(['c']);
    for (const type of ['AT_OFFSET', 'AFTER_OFFSET']) {
      await expectRefusal(stream.cursor(type, { offset: entries[2].offset + 1 }), 400, 'InvalidParameter');
    }
  });

  test('AT_TIME starts at the first message at or after the time', async () => {
    const stream = await oci.stream();
    await stream.put('before');
    await oci.advance?.(1);
    const time = new Date((await stream.put('at')).entries[0].timestamp);
    expect(await (await stream.cursor('AT_TIME', { time })).read()).toEqual(['at']);
  });

  emulatorTest('AT_TIME in the future waits for that time', async () => {
    const stream = await oci.stream();
    const time = new Date(Date.parse(stream.created.timeCreated) + 2 * MINUTE_MS);
    const reader = await stream.cursor('AT_TIME', { time });
    await stream.put('early');
    expect(await reader.read()).toEqual([]);
    await oci.advance(2 * MINUTE_MS);
    await stream.put('due');
    expect(await reader.read()).toEqual(['due']);
  });

  test('a cursor is refused on another stream, or when altered', async () => {
    const [stream, other] = [await oci.stream(), await oci.stream()];
    const { cursor } = await stream.cursor();
    await expectRefusal(other.reader(cursor).get(), 400, 'InvalidParameter');
    await expectRefusal(stream.reader(`A${cursor.slice(1)}`).get(), 400, 'InvalidParameter');
  });

  test('a partition that the stream lacks, and a limit above 10,000, are refused', async () => {
    const stream = await oci.stream();
    await expectRefusal(stream.cursor('LATEST', { partition: '1' }), 400, 'InvalidParameter');
    await expectRefusal((await stream.cursor()).get(10_001), 400, 'InvalidParameter');
  });

  emulatorTest('a cursor lasts five minutes, and each get starts them again', async () => {
    const reader = await (await oci.stream()).cursor();
    for (let n = 0; n < 2; n++) {
      await oci.advance(4 * MINUTE_MS);
      expect(await reader.read()).toEqual([]);
    }
    await oci.advance(5 * MINUTE_MS);
    await expectRefusal(reader.get(), 400, 'InvalidParameter', 'expired');
  });

  emulatorTest('retention hides a message when it is due, and refuses a reader left behind', async () => {
    const stream = await oci.stream();
    await stream.put('old', 'older');
    await oci.advance(24 * HOUR_MS - 2 * MINUTE_MS);
    await stream.put('new');
    const [behind, unstarted] = [await stream.cursor(), await stream.cursor()];
    expect(await behind.read(1)).toEqual(['old']);
    await oci.advance(2 * MINUTE_MS + 1);

    const outside = 'The cursor is outside the retention period and is now invalid';
    await expectRefusal(behind.get(), 400, 'InvalidParameter', outside);
    await expectRefusal(stream.cursor('AT_OFFSET', { offset: 0 }), 400, 'InvalidParameter', outside);
    expect(await unstarted.read()).toEqual(['new']);
  });

  test('a put of more than 1 MiB of decoded keys and values is refused', async () => {
    const stream = await oci.stream();
    const value = base64('x'.repeat(MIB / 2));
    const tooBig = stream.putEntries([{ value }, { key: base64('k'), value }]);
    await expectRefusal(tooBig, 400, 'InvalidParameter', 'Request size is limited to 1 MiB');
    expect(await (await stream.cursor()).read()).toEqual([]);
  });

  test('a key holds 256 bytes', async () => {
    const stream = await oci.stream();
    const put = (size) => stream.putEntries([{ key: base64('k'.repeat(size)), value: base64('v') }]);
    await expectRefusal(put(257), 400, 'InvalidParameter');
    expect((await put(256)).failures).toBe(0);
  });

  test('one value that is not base64 fails the whole put', async () => {
    const stream = await oci.stream();
    const put = stream.putEntries([{ value: base64('fine') }, { value: 'plain text!' }]);
    await expectRefusal(put, 400, 'InvalidParameter', 'Unable to parse JSON body');
    expect(await (await stream.cursor()).read()).toEqual([]);
  });

  test('a deleted stream takes no puts and no gets', async () => {
    const stream = await oci.stream();
    const reader = await stream.cursor();
    await stream.delete();
    await stream.reaches('DELETED');
    await expectRefusal(stream.put('a'), 404, 'NotAuthorizedOrNotFound');
    await expectRefusal(reader.get(), 404, 'NotAuthorizedOrNotFound');
  });

  emulatorTest('a put that is throttled whole is TooManyRequests', async () => {
    const stream = await oci.stream();
    for (let n = 0; n < 2; n++) await stream.putBulk({ value: MEGABYTE });
    await expectRefusal(stream.put('x'), 429, 'TooManyRequests');
    await oci.advance(1);
    expect((await stream.put('x'.repeat(1000))).failures).toBe(0);
  });
});
