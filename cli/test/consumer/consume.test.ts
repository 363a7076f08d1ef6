import { spawn } from 'node:child_process';
import { generateKeyPairSync, verify } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { COMMAND, eventually, linesOf, test } from '../../../testing/headway.ts';
import { numbered, startStream } from '../../../testing/stream.ts';
import { startProxy } from './support/proxy.ts';

/** Far more than a pipe holds. */
const BULK = numbered(3000).map((text) => text.padEnd(500, '.'));

describe.concurrent.each(['kafka', 'rest'])('headway consume --via %s', (via) => {
  test('does not commit a line of which the disk took only a part', async ({ folder, onTestFinished }) => {
    const stream = await startStream({ onTestFinished });
    await stream.put(BULK.slice(0, 50));
    // A limit on a file's size cuts a write short, as a full disk does.
    const script = 'ulimit -f 8; exec "$@" > lines';
    const child = spawn(
      '/bin/sh',
      ['-c', script, 'sh', process.execPath, COMMAND, 'consume', '--group=g', '--via', via],
      {
        cwd: folder,
        env: { ...stream.env, HOME: folder, TFL_BASE_URL: 'http://127.0.0.1:9' },
      },
    );
    onTestFinished(() => child.kill('SIGKILL'));

    expect(await once(child, 'exit')).toEqual([1, null]);
    const wholeLines = readFileSync(join(folder, 'lines'), 'utf8').split('\n').slice(0, -1);
    expect(await stream.committedCount('g')).toBe(wholeLines.length);
  });

  test('on SIGTERM with a full pipe, commits the lines that were printed', async ({
    headway,
    onTestFinished,
  }) => {
    const stream = await startStream({ onTestFinished });
    await stream.put(BULK);
    const run = headway(['consume', '--group=g', '--via', via], stream.env);
    run.child.stdout.pause();
    run.child.on('exit', () => run.child.stdout.resume());
    await eventually(async () => expect(await stream.committedCount('g')).toBeGreaterThan(0));

    const { status, stdout } = await run.stop('SIGTERM');
    expect(status).toBe(0);
    expect(linesOf(stdout)).toEqual(BULK.slice(0, await stream.committedCount('g')));
  });
});

test.concurrent('a refused login is explained, without the password', async ({ headway, onTestFinished }) => {
  const { env } = await startStream({ onTestFinished }, { authToken: 'the-right-token' });
  const { status, stderr } = await headway(['consume'], {
    ...env,
    KAFKA_PASSWORD: 'a-wrong-token',
    LOG_LEVEL: 'debug',
  }).ended;
  expect(status).toBe(1);
  expect(stderr).toContain('refused the login');
  expect(stderr).not.toContain('a-wrong-token');
});

describe.concurrent('over REST', () => {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const pem = String(privateKey.export({ type: 'pkcs8', format: 'pem' }));

  function writeConfig(home, profile, { key = pem, extra = '' } = {}) {
    mkdirSync(join(home, '.oci'));
    writeFileSync(join(home, '.oci/key.pem'), key);
    const fields = 'tenancy=T\nuser=U\nfingerprint=F\nregion=uk-london-1\nkey_file=~/.oci/key.pem';
    writeFileSync(join(home, '.oci/config'), `[${profile}]\n${fields}\n${extra}`);
  }

  async function readOne(headway, onTestFinished, variables) {
    const stream = await startStream({ onTestFinished });
    await stream.put(['hello']);
    const proxy = await startProxy({ onTestFinished }, stream.emulator.endpoint);
    const env = { ...stream.env, OCI_STREAMING_ENDPOINT: proxy.url, ...variables };
    return { ...(await headway(['consume', '--via=rest', '--max=1'], env).ended), requests: proxy.requests };
  }

  function isSigned({ method, url, headers }) {
    const {
      keyId,
      signature,
      headers: names,
    } = Object.fromEntries(
      [...headers.authorization.matchAll(/(\w+)="(.*?)"/g)].map(([, name, value]) => [name, value]),
    );
    const signed = { ...headers, '(request-target)': `${method.toLowerCase()} ${url}` };
    const text = names
      .toLowerCase()
      .split(' ')
      .map((name) => `${name}: ${signed[name]}`)
      .join('\n');
    return (
      keyId === 'T/U/F' && verify('sha256', Buffer.from(text), publicKey, Buffer.from(signature, 'base64'))
    );
  }

  test('requests go unsigned when there is no OCI config', async ({ headway, folder, onTestFinished }) => {
    const { stdout, requests } = await readOne(headway, onTestFinished, { HOME: folder });
    expect(stdout).toBe('hello\n');
    expect(requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test.for([
    ['DEFAULT', {}],
    ['WORK', { OCI_CLI_PROFILE: 'WORK' }],
  ])(
    'every request is signed with the key of profile %s',
    async ([profile, variables], { headway, folder, onTestFinished }) => {
      writeConfig(folder, profile);
      const { stdout, requests } = await readOne(headway, onTestFinished, { HOME: folder, ...variables });
      expect(stdout).toBe('hello\n');
      expect(new Set(requests.map(isSigned))).toEqual(new Set([true]));
    },
  );

  test.for([
    ['a file that is not there', {}, { OCI_CONFIG_FILE: 'nowhere' }, 'nowhere'],
    ['a profile that is not there', {}, { OCI_CLI_PROFILE: 'WORK' }, 'No profile named WORK'],
    ['a key that is no key', { key: 'MIIsecret' }, {}, 'key'],
    ['a key pasted into it', { extra: 'MIIsecret' }, {}, 'no key-value pair'],
  ])(
    'an OCI config with %s is bad settings',
    async ([, config, variables, cause], { headway, folder, onTestFinished }) => {
      writeConfig(folder, 'DEFAULT', config);
      const { status, stderr, requests } = await readOne(headway, onTestFinished, {
        HOME: folder,
        ...variables,
      });
      expect({ status, requests }).toEqual({ status: 78, requests: [] });
      expect(stderr).toMatch(new RegExp(`OCI_CONFIG_FILE.*${cause}`));
      expect(stderr).not.toContain('MIIsecret');
    },
  );
});
