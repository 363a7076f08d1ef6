import { createHash, generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '../../../testing/folder.ts';

/** An API key, as `oci setup keys` would make it. */
export function newApiKey() {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const digest = createHash('md5').update(publicKey.export({ type: 'spki', format: 'der' }));
  const fingerprint = digest.digest('hex').match(/../g).join(':');
  const [tenancy, user] = ['ocid1.tenancy.oc1..test', 'ocid1.user.oc1..test'];
  return { publicKey, privateKey, fingerprint, tenancy, user, keyId: `${tenancy}/${user}/${fingerprint}` };
}

/** A file that lasts as long as the test. */
export function keyFile(key, format = 'pem') {
  const path = join(temporaryFolder(), `key.${format}`);
  writeFileSync(path, key.export({ type: key.type === 'public' ? 'spki' : 'pkcs8', format }));
  return path;
}
