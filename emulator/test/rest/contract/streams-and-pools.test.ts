import { expect, test } from 'vitest';
import { contract, emulatorTest, moveTest, otherCompartmentId } from '../support/contract.ts';
import { expectRefusal } from '../support/sdk.ts';

contract('streams and pools', (oci) => {
  test('retention is 24 hours by default, and is not in a summary', async () => {
    const stream = await oci.create('Stream', { partitions: 2 });
    expect(await stream.get()).toMatchObject({ partitions: 2, retentionInHours: 24 });
    const { items } = await oci.admin.listStreams({ compartmentId: oci.compartmentId, id: stream.id });
    expect(items[0]).toMatchObject({ partitions: 2, messagesEndpoint: expect.stringMatching(/^http/) });
    expect(items[0]).not.toHaveProperty('retentionInHours');
  });

  test.each([{ retentionInHours: 23 }, { retentionInHours: 169 }, { partitions: 0 }])(
    'a stream with %j is refused',
    (details) => expectRefusal(oci.create('Stream', details), 400, 'InvalidParameter'),
  );

  test('a compartment and a pool cannot both be named', async () => {
    const both = { compartmentId: oci.compartmentId, streamPoolId: (await oci.create('StreamPool')).id };
    await expectRefusal(oci.create('Stream', both), 400, 'InvalidParameter');
    await expectRefusal(oci.admin.listStreams(both), 400, 'InvalidParameter');
    await expect(oci.admin.listStreams({})).rejects.toMatchObject({ statusCode: 400 });
  });

  test('a compartment alone means its default pool, which cannot be deleted', async () => {
    const [first, second] = [await oci.create('Stream'), await oci.create('Stream')];
    expect(first.created.streamPoolId).toBe(second.created.streamPoolId);
    await Promise.all([first.delete(), second.delete()]);
    await expectRefusal(
      oci.resource('StreamPool', first.created.streamPoolId).delete(),
      400,
      'InvalidParameter',
    );
  });

  test('a pool that holds a stream cannot be deleted', async () => {
    const pool = await oci.create('StreamPool');
    await oci.create('Stream', { streamPoolId: pool.id });
    await expectRefusal(pool.delete(), 400, 'InvalidParameter');
  });

  test('a name may be in two pools, but not twice in one', async () => {
    const [one, two] = [await oci.create('StreamPool'), await oci.create('StreamPool')];
    await oci.create('Stream', { name: 'arrivals', streamPoolId: one.id });
    await oci.create('Stream', { name: 'arrivals', streamPoolId: two.id });
    await expect(oci.create('Stream', { name: 'arrivals', streamPoolId: one.id })).rejects.toMatchObject({
      statusCode: 409,
    });
  });

  test('a stream moves to another pool with its messages', async () => {
    const pool = await oci.create('StreamPool');
    const stream = await oci.stream();
    await stream.put('kept');
    await stream.update({ streamPoolId: pool.id });
    expect((await stream.reaches('ACTIVE')).streamPoolId).toBe(pool.id);
    expect(await (await stream.cursor()).read()).toEqual(['kept']);
  });

  moveTest("a stream that changes compartment lands in that compartment's default pool", async () => {
    const native = await oci.create('Stream', { compartmentId: otherCompartmentId });
    const stream = await oci.create('Stream');
    await stream.move(otherCompartmentId);
    expect((await stream.reaches('ACTIVE')).streamPoolId).toBe(native.created.streamPoolId);
  });

  test('a pool starts with auto-creation off, 24 hours and one partition, and can change', async () => {
    const pool = await oci.create('StreamPool');
    expect(await pool.get()).toMatchObject({
      isPrivate: false,
      kafkaSettings: {
        autoCreateTopicsEnable: false,
        logRetentionHours: 24,
        numPartitions: 1,
        bootstrapServers: expect.stringMatching(/:\d+$/),
      },
    });
    const kafkaSettings = { autoCreateTopicsEnable: true, logRetentionHours: 48, numPartitions: 2 };
    const change = { name: `${pool.created.name}-renamed`, kafkaSettings };
    await pool.update(change);
    expect(await pool.reaches('ACTIVE')).toMatchObject(change);
  });

  emulatorTest("a pool's key, private endpoint and defined tags read back", async () => {
    const privateEndpointDetails = {
      subnetId: 'ocid1.subnet.oc1..a',
      privateEndpointIp: '10.0.0.5',
      nsgIds: ['n'],
    };
    const tags = {
      definedTags: { ops: { cost: '42' } },
      securityAttributes: { zpr: { max: { value: '1' } } },
    };
    const customEncryptionKeyDetails = { kmsKeyId: 'ocid1.key.oc1..a' };
    const pool = await oci.create('StreamPool', {
      privateEndpointDetails,
      customEncryptionKeyDetails,
      ...tags,
    });
    expect(await pool.get()).toMatchObject({
      isPrivate: true,
      privateEndpointSettings: privateEndpointDetails,
      customEncryptionKey: { ...customEncryptionKeyDetails, keyState: 'ACTIVE' },
      ...tags,
    });
  });

  test('lists sort by name and page both ways', async () => {
    const streamPoolId = (await oci.create('StreamPool')).id;
    for (const name of ['b', 'c', 'a']) await oci.create('Stream', { name, streamPoolId });
    const list = (query) => oci.admin.listStreams({ streamPoolId, sortBy: 'NAME', limit: 2, ...query });
    const names = ({ items }) => items.map(({ name }) => name);

    const first = await list();
    const second = await list({ page: first.opcNextPage });
    expect([names(first), names(second)]).toEqual([['a', 'b'], ['c']]);
    expect(second.opcNextPage).toBeFalsy();
    expect(names(await list({ page: second.opcPrevPage }))).toEqual(['a', 'b']);
    expect(names(await list({ sortOrder: 'DESC' }))).toEqual(['c', 'b']);
    expect(names(await list({ sortBy: 'TIMECREATED', sortOrder: 'ASC' }))).toEqual(['b', 'c']);
  });

  emulatorTest('a page holds ten, and a stream made meanwhile repeats nothing on the next', async () => {
    const streamPoolId = (await oci.create('StreamPool')).id;
    for (let n = 0; n < 11; n++) await oci.create('Stream', { name: `s${n}`, streamPoolId });
    const first = await oci.admin.listStreams({ streamPoolId });
    await oci.create('Stream', { streamPoolId });
    const second = await oci.admin.listStreams({ streamPoolId, page: first.opcNextPage });
    expect(first.items).toHaveLength(10);
    expect(second.items).toMatchObject([{ name: 's0' }]);
  });
});
