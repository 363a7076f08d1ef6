import { execFile } from 'node:child_process';
import { copyFile, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { emulatorForTest } from '../../support/emulator.ts';
import { keyFile, newApiKey } from '../../support/signing-keys.ts';
import { connect, signerFor } from '../support/sdk.ts';

const KINDS = {
  oci_streaming_stream: 'Stream',
  oci_streaming_stream_pool: 'StreamPool',
  oci_streaming_connect_harness: 'ConnectHarness',
};

test("Oracle's provider signs, waits, applies, updates, moves, imports and destroys", {
  timeout: 600_000,
}, async () => {
  const key = newApiKey();
  const emulator = await emulatorForTest({ publicKey: keyFile(key.publicKey) });
  const slowCreate = emulator.faults.add({ kind: 'slow-create', delayMs: 1000 });
  const oci = connect({ endpoint: emulator.endpoint, retries: true, signer: signerFor(key) });
  const cwd = await mkdtemp(join(process.env.TERRAFORM_SANDBOX, 'provider-'));
  await copyFile(new URL('main.tf', import.meta.url), join(cwd, 'main.tf'));

  const env = {
    ...process.env,
    TF_VAR_fingerprint: key.fingerprint,
    TF_VAR_private_key_path: keyFile(key.privateKey),
    CLIENT_HOST_OVERRIDES: `oci_streaming.StreamAdminClient=${emulator.endpoint}`,
  };
  const terraform = async (...args) => (await promisify(execFile)('terraform', args, { cwd, env })).stdout;
  const expectNoChange = async () => expect(await terraform('plan', '-no-color')).toContain('No changes.');

  await terraform('init');
  await terraform('apply', '-auto-approve');
  expect(slowCreate.timesFired).toBe(4);
  await expectNoChange();
  const { outputs, root_module } = JSON.parse(await terraform('show', '-json')).values;
  const managed = root_module.resources.filter(({ mode }) => mode === 'managed');
  const stored = async () =>
    Object.fromEntries(
      await Promise.all(
        managed.map(async ({ name, type, values }) => [
          name,
          await oci.resource(KINDS[type], values.id).get(),
        ]),
      ),
    );
  expect(outputs.listed.value).toEqual(['arrivals']);
  expect(await stored()).toMatchObject({
    pool: { name: 'pool-first', kafkaSettings: { logRetentionHours: 48, numPartitions: 2 } },
    stream: { partitions: 3, retentionInHours: 72 },
    harness: { lifecycleState: 'ACTIVE' },
  });

  const compartmentId = 'ocid1.compartment.oc1..other';
  Object.assign(env, {
    TF_VAR_stage: 'second',
    TF_VAR_auto_create_topics: 'true',
    TF_VAR_compartment_id: compartmentId,
  });
  expect(await terraform('apply', '-auto-approve', '-no-color')).toContain('0 added, 4 changed, 0 destroyed');
  const changed = { compartmentId, freeformTags: { stage: 'second' } };
  expect(await stored()).toMatchObject({
    pool: { ...changed, name: 'pool-second', kafkaSettings: { autoCreateTopicsEnable: true } },
    stream: changed,
    in_default_pool: { compartmentId },
    harness: changed,
  });

  await terraform('state', 'rm', ...managed.map(({ address }) => address));
  for (const { address, values } of managed) await terraform('import', address, values.id);
  await expectNoChange();

  await terraform('destroy', '-auto-approve');
  expect(Object.values(await stored()).map(({ lifecycleState }) => lifecycleState)).toEqual(
    Array(4).fill('DELETED'),
  );
});
