import { createHash, timingSafeEqual } from 'node:crypto';
import type { Pools } from '../streams/catalog/pools.ts';
import type { Pool } from '../streams/catalog/resources.ts';
import { StreamingError } from '../streams/errors.ts';
import type { Profile } from '../streams/limits.ts';

const USERNAME_FORM = 'tenancy/user/POOL_OCID or tenancy/domain/user/POOL_OCID';
const POOL_OCID_PREFIX = 'ocid1.streampool.';

export interface LoginRules {
  profile: Profile;
  pools: Pools;
  /** With none, any password but an empty one logs in. */
  authToken?: string;
}

/**
 * The pool that a SASL/PLAIN token opens. Explanations never quote the username, beyond an OCID, because people
 * swap it with the password.
 */
export function logIn(token: Buffer, { profile, pools, authToken }: LoginRules): Pool {
  const parts = token.toString().split('\0');
  const [, username = '', password = ''] = parts;
  if (parts.length !== 3) throw refusal('The login is not in SASL/PLAIN form.');
  const namesPool = profile === 'oci' || username.includes(POOL_OCID_PREFIX);
  const pool = namesPool ? poolNamedBy(username, pools) : pools.default;
  if (password === '') throw refusal('The password is empty. On OCI it is an auth token of the user.');
  if (authToken !== undefined && !timingSafeEqual(digest(password), digest(authToken))) {
    throw refusal(
      'The username is right, but the password is not the auth token that the emulator was started with.',
    );
  }
  return pool;
}

function poolNamedBy(username: string, pools: Pools): Pool {
  const parts = username.split('/');
  const poolId = parts.at(-1) ?? '';
  if (parts.length < 3 || parts.length > 4) {
    throw refusal(
      `The username must be ${USERNAME_FORM}, but it has ${parts.length} part(s) between slashes.`,
    );
  }
  const names = parts.length === 3 ? ['tenancy', 'user'] : ['tenancy', 'domain', 'user'];
  for (const [index, name] of names.entries()) {
    const part = parts[index] ?? '';
    if (part.trim() === '')
      throw refusal(`The ${name} in the username is empty. The form is ${USERNAME_FORM}.`);
    if (part.startsWith('ocid1.')) throw refusal(`The username must give the ${name}'s name, not its OCID.`);
  }
  if (poolId.startsWith('ocid1.stream.')) {
    throw refusal("The username ends in a stream's OCID. It must end in the OCID of the stream's pool.");
  }
  if (!poolId.startsWith(POOL_OCID_PREFIX)) {
    throw refusal(`The username must end in the stream pool's OCID, which starts with ${POOL_OCID_PREFIX}`);
  }
  const pool = pools.find(poolId);
  if (!pool) throw refusal(`The username ends in "${poolId}", and there is no such stream pool.`);
  return pool;
}

function refusal(explanation: string): StreamingError {
  return new StreamingError('not-authenticated', 'Authentication failed', explanation);
}

function digest(secret: string): Buffer {
  return createHash('sha256').update(secret).digest();
}
