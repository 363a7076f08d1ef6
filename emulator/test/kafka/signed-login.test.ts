// The Java client logs in this way in java.peer.ts. These are the cases that it cannot be made to send.
import { sign } from 'node:crypto';
import { PbfReader, PbfWriter } from 'pbf';
import { expect, test } from 'vitest';
import { Metadata } from '../../src/kafka/apis/metadata.ts';
import { SaslAuthenticate } from '../../src/kafka/apis/sasl-authenticate.ts';
import { SaslHandshake } from '../../src/kafka/apis/sasl-handshake.ts';
import { keyFile, newApiKey } from '../support/signing-keys.ts';
import { poolIdOf, TOPIC } from './support/broker.ts';
import { connectRaw, startRaw } from './support/raw-client.ts';

const key = newApiKey();
const FAILED = 58;

const start = (options) => startRaw({ profile: 'oci', pool: 'pool', ...options });
const startChecking = () => start({ publicKey: keyFile(key.publicKey) });

function message(write) {
  const writer = new PbfWriter();
  write(writer);
  return Buffer.from(writer.finish());
}

async function begin(raw, intent) {
  await raw.ask(SaslHandshake, { mechanism: 'OCI-RSA-SHA256' });
  const token = message((writer) => {
    writer.writeStringField(1, key.keyId);
    writer.writeStringField(2, intent);
  });
  return raw.ask(SaslAuthenticate, { token });
}

/** The answer to a challenge. */
function answer({ token }, intent, seconds = Math.floor(Date.now() / 1000)) {
  const [challenge] = new PbfReader(token).readFields((_, all, reader) => all.push(reader.readBytes()), []);
  const time = Buffer.alloc(8);
  time.writeBigInt64BE(BigInt(seconds));
  const signature = sign('sha256', Buffer.concat([challenge, Buffer.from(intent), time]), key.privateKey);
  return {
    token: message((writer) => {
      writer.writeVarintField(1, seconds);
      writer.writeBytesField(2, signature);
    }),
  };
}

test('with no public key any signature logs in, to the pool of the intent', async () => {
  const { raw, env } = await start();
  const challenge = await begin(raw, `streamPoolId:${poolIdOf(env)}`);
  expect(await raw.ask(SaslAuthenticate, answer(challenge, 'something else'))).toMatchObject({
    errorCode: 0,
  });
  expect((await raw.ask(Metadata, { topics: null })).topics).toMatchObject([{ name: TOPIC }]);
});

test('it is no way round an auth token', async () => {
  const { raw, env, log } = await start({ authToken: 'secret' });
  expect(await begin(raw, `streamPoolId:${poolIdOf(env)}`)).toMatchObject({ errorCode: FAILED });
  expect(log()).toContain('--public-key');
});

test('nothing is served to a client that has not answered its challenge', async () => {
  const { raw, env } = await startChecking();
  await begin(raw, `streamPoolId:${poolIdOf(env)}`);
  expect(await raw.ask(Metadata, { topics: null })).toBeUndefined();
});

test('an answer fits only its own challenge', async () => {
  const { emulator, raw, env } = await startChecking();
  const intent = `streamPoolId:${poolIdOf(env)}`;
  const first = answer(await begin(raw, intent), intent);
  expect(await raw.ask(SaslAuthenticate, first)).toMatchObject({ errorCode: 0 });
  const second = await connectRaw(emulator.kafkaPort);
  await begin(second, intent);
  expect(await second.ask(SaslAuthenticate, first)).toMatchObject({ errorCode: FAILED });
});

test.for([
  ['a time in milliseconds', (challenge, intent) => answer(challenge, intent, Date.now()), '5 minutes'],
  ['text', () => ({ token: Buffer.from('\0user\0password') }), 'not a protobuf message'],
  ['a cut-off token', () => ({ token: Buffer.from('08ffff', 'hex') }), 'not a protobuf message'],
])('an answer with %s is refused and explained', async ([, respond, why]) => {
  const { raw, env, log, failures } = await startChecking();
  const intent = `streamPoolId:${poolIdOf(env)}`;
  const reply = await raw.ask(SaslAuthenticate, respond(await begin(raw, intent), intent));
  expect(reply).toMatchObject({ errorCode: FAILED, errorMessage: 'Authentication failed' });
  expect([log(), failures()]).toEqual([expect.stringContaining(why), []]);
});

test("an intent with a stream's OCID is explained", async () => {
  const { raw, env, log } = await start();
  expect(await begin(raw, `streamPoolId:${env.OCI_STREAM_ID}`)).toMatchObject({ errorCode: FAILED });
  expect(log()).toContain("The intent ends in a stream's OCID");
});
