import { devNull } from 'node:os';
import type { Variables } from '@headway/common';

/** The client settings, and what it takes to keep the user's own variables from working against them. */
export function guestEnvironment(settings: { OCI_STREAMING_ENDPOINT: string }, own: Variables): Variables {
  const { hostname } = new URL(settings.OCI_STREAMING_ENDPOINT);
  // A star means every host only if it stands alone.
  const unproxied = own.NO_PROXY === '*' ? '*' : [own.NO_PROXY, hostname].filter(Boolean).join();
  return {
    ...process.env,
    // An emulator with no stream has no id to put in its place.
    OCI_STREAM_ID: undefined,
    ...settings,
    // A password file wins over the password, even from a `.env`, unless it is empty.
    KAFKA_PASSWORD_FILE: devNull,
    // Python and curl send even a call to this machine through a proxy.
    NO_PROXY: unproxied,
    no_proxy: unproxied,
  };
}
