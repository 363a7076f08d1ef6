import { createHash, type KeyObject, verify } from 'node:crypto';
import { notAuthenticated } from '../errors.ts';

const MAX_CLOCK_SKEW_MS = 5 * 60_000;
const API_KEY_ID = /^ocid1\.tenancy\.[^/]+\/ocid1\.user\.[^/]+\/(?<fingerprint>[^/]+)$/;
/** The rest of such a key id is a secret, so no explanation quotes a key id. */
const SESSION_TOKEN_PREFIX = 'ST$';

/** What a client signed, in a REST request or a Kafka login. */
export interface Signed {
  keyId: string;
  signedAtMs: number;
  content: Uint8Array;
  signature: Uint8Array;
}

/** Checks a signature as OCI does, given the one public key that the user has uploaded. */
export function checkSignature(
  publicKey: KeyObject,
  { keyId, signedAtMs, content, signature }: Signed,
): void {
  const fingerprint = API_KEY_ID.exec(keyId)?.groups?.fingerprint;
  if (fingerprint === undefined && !keyId.startsWith(SESSION_TOKEN_PREFIX)) {
    throw notAuthenticated(
      'The key id must be TENANCY_OCID/USER_OCID/FINGERPRINT. Check those three in the OCI config.',
    );
  }
  if (!verify('sha256', content, publicKey, signature)) {
    throw notAuthenticated(
      `The signature does not fit the emulator's public key, whose fingerprint is ${fingerprintOf(publicKey)}. The client has another private key, or signed something other than what it sent.`,
    );
  }
  if (fingerprint !== undefined && fingerprint.toLowerCase() !== fingerprintOf(publicKey)) {
    throw notAuthenticated(
      `The key is right, but the client gives the wrong fingerprint. It is ${fingerprintOf(publicKey)}.`,
    );
  }
  // Real time, since moving the emulator's clock does not move the client's.
  if (!(Math.abs(Date.now() - signedAtMs) <= MAX_CLOCK_SKEW_MS)) {
    throw notAuthenticated(
      "The time that the client signed is unreadable, or more than 5 minutes from this machine's.",
    );
  }
}

function fingerprintOf(publicKey: KeyObject): string {
  const digest = createHash('md5').update(publicKey.export({ type: 'spki', format: 'der' }));
  return digest.digest('hex').replace(/..(?!$)/g, '$&:');
}
