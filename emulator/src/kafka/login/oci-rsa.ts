// Oracle's own SASL mechanism, OCI-RSA-SHA256. Its three tokens are protobuf messages.
import { randomBytes } from 'node:crypto';
import { PbfReader, PbfWriter } from 'pbf';
import { checkSignature } from '../../streams/admission/signatures.ts';
import { notAuthenticated } from '../../streams/index.ts';
import { type LoginStep, poolNamedBy } from './mechanism.ts';

const INTENT_PREFIX = 'streamPoolId:';
const CHALLENGE_BYTES = 32;
const WIRE_TYPE = { varint: 0, bytes: 2 };

/** The client sends its key id and its intent. It then signs a challenge, the intent and the time. */
export const ociRsaLogin: LoginStep = (token, { service, authToken, publicKey }) => {
  if (authToken !== undefined && !publicKey) {
    throw notAuthenticated(
      'The emulator has an auth token and no public key, so an unchecked OCI-RSA-SHA256 login would get round the token. Start it with --public-key, or use sasl.mechanism=PLAIN.',
    );
  }
  const [keyId, intent] = firstTwoFields(token);
  if (!Buffer.isBuffer(keyId) || !Buffer.isBuffer(intent)) throw malformed('a key id and an intent');
  if (!String(intent).startsWith(INTENT_PREFIX)) {
    throw notAuthenticated(`The intent in sasl.jaas.config must be ${INTENT_PREFIX}POOL_OCID.`);
  }
  const pool = poolNamedBy('intent', String(intent).slice(INTENT_PREFIX.length), service);
  const challenge = randomBytes(CHALLENGE_BYTES);

  const next: LoginStep = (response) => {
    const [seconds, signature] = firstTwoFields(response);
    if (!Number.isSafeInteger(seconds) || !Buffer.isBuffer(signature))
      throw malformed('a time and a signature');
    const time = Buffer.alloc(8);
    time.writeBigUInt64BE(BigInt(Number(seconds)));
    const content = Buffer.concat([challenge, intent, time]);
    const signed = { keyId: String(keyId), signedAtMs: Number(seconds) * 1000, content, signature };
    if (publicKey) checkSignature(publicKey, signed);
    return { pool };
  };
  const writer = new PbfWriter();
  writer.writeBytesField(1, challenge);
  return { challenge: Buffer.from(writer.finish()), next };
};

/** Neither is there if the token is not protobuf. */
function firstTwoFields(token: Buffer): (Buffer | number | undefined)[] {
  try {
    const fields = new PbfReader(token).readFields((tag, found, reader) => {
      if (reader.type === WIRE_TYPE.varint) found.set(tag, reader.readVarint());
      else if (reader.type === WIRE_TYPE.bytes) found.set(tag, Buffer.from(reader.readBytes()));
    }, new Map<number, Buffer | number>());
    return [fields.get(1), fields.get(2)];
  } catch {
    return [];
  }
}

function malformed(expected: string): Error {
  return notAuthenticated(`The OCI-RSA-SHA256 token is not a protobuf message with ${expected}.`);
}
