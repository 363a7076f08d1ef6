import { cpSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startEmulator } from '@headway/emulator';
import { startSimulator } from '@headway/simulator';
import { test } from 'vitest';
import { attempt, HEADWAY, polls, run } from './support/programs.ts';

test.concurrent.for([
  ['terraform', []],
  ['tofu', ['-var=identity_domain=']],
])(
  '%s applies the streaming module to the emulator, and the producer publishes with its outputs',
  { timeout: 240_000 },
  async ([program, variables], { expect, onTestFinished }) => {
    const emulator = await startEmulator();
    const simulator = await startSimulator({ size: 20 });
    onTestFinished(() => Promise.all([emulator.close(), simulator.close()]));

    const cwd = mkdtempSync(join(process.env.TERRAFORM_SANDBOX, 'streaming-'));
    cpSync(`${process.env.INFRA_DIR}/modules/streaming`, cwd, { recursive: true });
    const env = {
      ...process.env,
      CLIENT_HOST_OVERRIDES: `oci_streaming.StreamAdminClient=${emulator.endpoint}`,
      TF_VAR_compartment_id: 'ocid1.compartment.oc1..test',
      TF_VAR_tenancy_name: 'acme',
      TF_VAR_user_name: 'producer',
    };
    const terraform = (...args) => run(program, args, { cwd, env });
    await terraform('init');
    await terraform('apply', '-auto-approve', ...variables);
    expect(await terraform('plan', '-no-color', ...variables)).toContain('No changes');

    const outputs = await terraform('output', '-raw', 'env');
    writeFileSync(
      `${cwd}/.env`,
      `${outputs}\nKAFKA_PASSWORD=token\nKAFKA_SSL_CA_LOCATION=${emulator.caPath}\n`,
    );
    const headway = (...args) =>
      attempt(process.execPath, [HEADWAY, ...args], { cwd, env: { TFL_BASE_URL: simulator.url, HOME: cwd } });
    expect(outputs).toContain(`OCI_STREAMING_ENDPOINT=${emulator.endpoint}\n`);
    const { output } = await headway('produce', '--polls=1');
    expect(polls(output), output).toEqual([{ fetched: 20, published: 20 }]);
    const { stdout } = await headway('consume', '--via=rest', '--until-idle');
    expect(stdout.match(/"predictionKey"/g)).toHaveLength(20);

    expect(await terraform('destroy', '-auto-approve', '-no-color', ...variables)).toContain('2 destroyed');
  },
);
