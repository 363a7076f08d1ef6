import { describe, expect, test } from 'vitest';
import { emulatorWithSdk } from './support/emulator.ts';
import { expectRefusal } from './support/sdk.ts';

const KINDS = [
  ['Stream', 'stream'],
  ['StreamPool', 'stream_pool'],
  ['ConnectHarness', 'connect_harness'],
];

const workRequestOf = async (oci, { opcWorkRequestId }) =>
  (await oci.admin.getWorkRequest({ workRequestId: opcWorkRequestId })).workRequest;

// Providers 8.15 to 8.28 poll until timeFinished is set, then look for their entity type and action.
test.for(KINDS)(
  "each change to a %s has the work request that Terraform's provider waits for",
  async ([kind, entityType]) => {
    const { oci } = await emulatorWithSdk();
    const resource = await oci.create(kind);
    const replies = [
      ['CREATED', resource.reply],
      ['UPDATED', await resource.move('ocid1.compartment.oc1..other')],
      ['UPDATED', await resource.update({ freeformTags: { a: 'b' } })],
      ['DELETED', await resource.delete()],
    ];
    for (const [actionType, reply] of replies) {
      expect(await workRequestOf(oci, reply)).toMatchObject({
        status: 'SUCCEEDED',
        timeFinished: expect.any(String),
        resources: [{ entityType, actionType, identifier: resource.id }],
      });
    }
  },
);

describe('slow-create', () => {
  async function begun(kind) {
    const { emulator, oci } = await emulatorWithSdk();
    emulator.faults.add({ kind: 'slow-create', delayMs: 15_000, count: 1 });
    const details = { name: 'slow', compartmentId: oci.compartmentId, partitions: 1 };
    const reply = await oci.admin[`create${kind}`]({ [`create${kind}Details`]: details });
    const { id } = reply[kind[0].toLowerCase() + kind.slice(1)];
    return { emulator, oci, reply, resource: oci.resource(kind, id) };
  }

  test.for(KINDS)('keeps a %s and its work request in progress for its delay', async ([kind]) => {
    const { emulator, oci, reply, resource } = await begun(kind);
    await emulator.clock.advance(14_999);
    const during = await workRequestOf(oci, reply);
    expect(during).toMatchObject({ status: 'IN_PROGRESS', resources: [{ actionType: 'IN_PROGRESS' }] });
    expect(during.timeFinished).toBeUndefined();
    expect((await resource.get()).lifecycleState).toBe('CREATING');
    const listed = await oci.admin[`list${kind.replace(/s$/, 'se')}s`]({
      compartmentId: oci.compartmentId,
      name: 'slow',
      lifecycleState: 'ACTIVE',
    });
    expect(listed.items).toEqual([]);
    await expectRefusal(resource.update({ freeformTags: {} }), 409, 'Conflict', 'still being created');

    await emulator.clock.advance(1);
    const after = await workRequestOf(oci, reply);
    expect(after).toMatchObject({ status: 'SUCCEEDED', resources: [{ actionType: 'CREATED' }] });
    expect(Date.parse(after.timeFinished) - Date.parse(after.timeAccepted)).toBe(15_000);
    expect((await resource.get()).lifecycleState).toBe('ACTIVE');
  });

  test('fails the data calls of code that does not wait, and stores nothing', async () => {
    const { emulator, oci, resource } = await begun('Stream');
    const stream = oci.open(resource);
    for (const call of [() => stream.put('early'), () => stream.cursor(), () => stream.join('one')]) {
      await expectRefusal(call(), 404, 'NotAuthorizedOrNotFound');
    }
    await emulator.clock.advance(15_000);
    await stream.put('in time');
    expect(await (await stream.cursor()).read()).toEqual(['in time']);
  });

  test('refuses a stream in a pool that is not ready', async () => {
    const { oci, resource } = await begun('StreamPool');
    await expectRefusal(oci.stream({ streamPoolId: resource.id }), 409, 'Conflict', 'still being created');
  });
});
