import { createHash, sign } from 'node:crypto';
import { expect, test } from 'vitest';
import { emulatorForTest } from '../support/emulator.ts';
import { recordingLogger } from '../support/recording-logger.ts';
import { keyFile, newApiKey } from '../support/signing-keys.ts';
import { connect, expectRefusal, signerFor } from './support/sdk.ts';

const [key, otherKey] = [newApiKey(), newApiKey()];

async function checkingEmulator() {
  const { logger, log } = recordingLogger();
  return { emulator: await emulatorForTest({ publicKey: keyFile(key.publicKey), logger }), log };
}

test("Oracle's SDK is accepted with the right key, in each kind of request, though the clock is moved", async () => {
  const { emulator } = await checkingEmulator();
  await emulator.clock.advance(3_600_000);
  const stream = await connect({ endpoint: emulator.endpoint, signer: signerFor(key) }).stream();
  await stream.update({ freeformTags: { café: 'crème' } });
  await stream.update({});
  await stream.put('signed');
  const reader = await stream.join('one', { groupName: 'a group é' });
  expect(await reader.read(5)).toEqual(['signed']);
  await reader.commit();
  expect(await stream.committed('a group é')).toEqual([0]);
  await stream.delete();
});

test.for([
  ['another key', () => signerFor(otherKey), `whose fingerprint is ${key.fingerprint}`],
  [
    "another key's fingerprint",
    () => signerFor({ ...key, fingerprint: otherKey.fingerprint }),
    'wrong fingerprint',
  ],
  [
    'its tenancy and user swapped',
    () => signerFor({ ...key, tenancy: key.user, user: key.tenancy }),
    'key id must be',
  ],
  ['no key', () => undefined, 'not signed'],
])("Oracle's SDK with %s gets a 401, and the log says why", async ([, signer, why]) => {
  const { emulator, log } = await checkingEmulator();
  const oci = connect({ endpoint: emulator.endpoint, signer: signer() });
  await expectRefusal(oci.create('Stream'), 401, 'NotAuthenticated', 'required information');
  expect(log()).toContain(why);
  expect(emulator.streams.list()).toEqual([]);
});

const BODY = JSON.stringify({ name: 'pool', compartmentId: 'ocid1.compartment.oc1..test' });
const PATH = '/20180418/streampools';
const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toUTCString();

/** Signs as a hand-written client does, with one thing changed. */
function post(
  endpoint,
  { omit, date = minutesAgo(0), path = PATH, body = BODY, keyId = key.keyId, extra = {} },
) {
  const {
    host,
    '(request-target)': target,
    ...sent
  } = {
    '(request-target)': `post ${PATH}`,
    host: new URL(endpoint).host,
    date,
    'content-type': 'application/json',
    'content-length': String(BODY.length),
    'x-content-sha256': createHash('sha256').update(BODY).digest('base64'),
  };
  const signed = Object.entries({ '(request-target)': target, host, ...sent }).filter(
    ([name]) => name !== omit,
  );
  const content = signed.map((pair) => pair.join(': ')).join('\n');
  const signature = sign('sha256', Buffer.from(content), key.privateKey).toString('base64');
  const names = signed.map(([name]) => name).join(' ');
  const authorization = `Signature keyId="${keyId}",algorithm="rsa-sha256",headers="${names}",signature="${signature}"`;
  return fetch(endpoint + path, { method: 'POST', body, headers: { ...sent, authorization, ...extra } });
}

test.for([
  [{ date: minutesAgo(2) }, 200, /^$/],
  [{ keyId: 'ST$session-token' }, 200, /^$/],
  [{ date: minutesAgo(6) }, 401, /more than 5 minutes/],
  [{ date: minutesAgo(-15) }, 401, /more than 5 minutes/],
  [{ date: 'noon' }, 401, /unreadable/],
  [{ omit: 'x-content-sha256' }, 401, /also cover x-content-sha256/],
  [{ omit: '(request-target)' }, 401, /also cover \(request-target\)/],
  [{ extra: { 'x-date': minutesAgo(0) } }, 401, /also cover x-date/],
  [{ path: `${PATH}?limit=1` }, 401, /other than what it sent/],
  [{ body: BODY.replace('pool', 'loop') }, 401, /SHA-256 of the body/],
])('a request signed by hand with %j gets a %i', async ([change, status, why]) => {
  const { emulator, log } = await checkingEmulator();
  expect((await post(emulator.endpoint, change)).status).toBe(status);
  expect(log()).toMatch(why);
});

test('the console and the control API need no signature', async () => {
  const { emulator } = await checkingEmulator();
  const reply = await fetch(`${emulator.endpoint}/_emulator/pools`, {
    method: 'POST',
    body: '{"name":"made"}',
  });
  expect(reply.status).toBe(200);
});
