// The contract suite runs on an emulator of its own, or on whatever CONTRACT_ENDPOINT names (docs/fidelity.md).
import { ConfigFileAuthenticationDetailsProvider } from 'oci-common';
import { afterAll, beforeAll, beforeEach, describe, test } from 'vitest';
import { startEmulator } from '../../../src/index.ts';
import { newApiKey } from '../../support/signing-keys.ts';
import { stopRealTime } from './emulator.ts';
import { connect, signerFor } from './sdk.ts';

const { CONTRACT_ENDPOINT, CONTRACT_COMPARTMENT_ID, CONTRACT_OTHER_COMPARTMENT_ID } = process.env;
const { OCI_CONFIG_FILE, OCI_CLI_PROFILE } = process.env;

/** For a case that moves the clock, or relies on a choice of ours where Oracle is silent. */
export const emulatorTest = test.skipIf(CONTRACT_ENDPOINT);
export const moveTest = test.skipIf(CONTRACT_ENDPOINT && !CONTRACT_OTHER_COMPARTMENT_ID);
export const otherCompartmentId = CONTRACT_OTHER_COMPARTMENT_ID ?? 'ocid1.compartment.oc1..other';

/** `define` gets an object that holds `connect`'s result, and `advance`, by the time the tests run. */
export function contract(title, define) {
  if (CONTRACT_ENDPOINT) {
    const signer =
      OCI_CONFIG_FILE && new ConfigFileAuthenticationDetailsProvider(OCI_CONFIG_FILE, OCI_CLI_PROFILE);
    const oci = connect({
      endpoint: CONTRACT_ENDPOINT,
      compartmentId: CONTRACT_COMPARTMENT_ID,
      signer,
      shared: true,
    });
    describe(title, { timeout: 600_000 }, () => define(oci));
    return;
  }
  describe.each(['signed', 'unsigned'])(`${title}, %s`, (mode) => {
    let emulator = null;
    const oci = { advance: (ms) => emulator.clock.advance(ms) };
    beforeAll(async () => {
      stopRealTime();
      emulator = await startEmulator({ ephemeral: true });
      const signer = mode === 'signed' ? signerFor(newApiKey()) : undefined;
      Object.assign(oci, connect({ endpoint: emulator.endpoint, signer }));
    });
    beforeEach(() => emulator.reset());
    afterAll(() => emulator.close());
    define(oci);
  });
}
