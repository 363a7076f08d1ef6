import { createPublicKey, type KeyObject } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { StreamingError } from '../streams/index.ts';

export async function readPublicKey(path: string): Promise<KeyObject> {
  try {
    const key = createPublicKey(await readFile(path));
    if (key.asymmetricKeyType !== 'rsa') throw new Error(`this key is ${key.asymmetricKeyType}`);
    return key;
  } catch (error) {
    const reason = (error as Error).message;
    throw new StreamingError('invalid', `The public key ${path} must be an RSA key in a PEM file: ${reason}`);
  }
}
