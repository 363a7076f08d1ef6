import { execFile, spawn } from 'node:child_process';
import { generateKeyPairSync, verify } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect } from 'vitest';
import { COMMAND, eventually, linesOf, test } from '../../../testing/headway.ts';
import { numbered, startStream } from '../../../testing/stream.ts';
import { startProxy } from './support/proxy.ts';

/** Far more than a pipe holds. */
const BULK = numbered(3000).map((text) => text.padEnd(500, '.'));

const HOUR_MS = 3_600_000;

/** Does something that the command learns of only afterwards. */
async function whileStopped(run, emulator, work) {
  // A fetch that was already waiting would bring the news early.
  const refusal = emulator.faults.add({ kind: 'error', operation: 'get' });
  await eventually(() => expect(refusal.timesFired).toBeGreaterThan(0));
  run.child.kill('SIGSTOP');
  await work();
  emulator.faults.clear();
  run.child.kill('SIGCONT');
}

describe.concurrent.each(['kafka', 'rest'])('headway consume --via %s', (via) => {
  test('without a group, reads every partition from the start each time, and makes no group', async ({
    headway,
    onTestFinished,
  }) => {
    const { emulator, env, put } = await startStream({ onTestFinished }, { partitions: 3 });
    await put(numbered(12));
    await headway(['consume', '--via', via, '--max=3'], env).ended;
    const { stdout, ...rest } = await headway(['consume', '--via', via, '--until-idle'], env).ended;
    expect(rest).toEqual({ status: 0, stderr: '' });
    expect(linesOf(stdout).sort()).toEqual(numbered(12).sort());
    expect(emulator.streams.groups('tfl-arrivals')).toEqual([]);
  });

  test('starts from an offset, a time or the end, and refuses an offset past the end', async ({
    headway,
    onTestFinished,
  }) => {
    const { emulator, env, put } = await startStream({ onTestFinished });
    await put(numbered(3));
    await emulator.clock.advance(HOUR_MS);
    await put(numbered(2, 3));
    const between = new Date(emulator.clock.now() - HOUR_MS / 2).toISOString();
    const from = (...flags) =>
      headway(['consume', '--via', via, '--until-idle', '--from', ...flags], env).ended;

    expect(linesOf((await from('2')).stdout)).toEqual(numbered(3, 2));
    expect(linesOf((await from(between, '--group=g')).stdout)).toEqual(numbered(2, 3));
    expect(await from('end')).toMatchObject({ status: 0, stdout: '' });
    expect(await from('6')).toMatchObject({ status: 1, stderr: expect.stringContaining('past the end') });
  });

  test('prints all of a message as JSON, and loses no byte in either format', async ({
    headway,
    onTestFinished,
  }) => {
    const { emulator, env } = await startStream({ onTestFinished });
    const binary = Buffer.from([0xff, 0x00, 0xc3]);
    const headers = [
      { key: 'h', value: 'one' },
      { key: 'h', value: binary },
    ];
    await emulator.streams.put('tfl-arrivals', [
      { key: 'k', value: 'café', headers },
      { key: binary, value: binary },
    ]);
    const [{ timestamp }] = await emulator.streams.read('tfl-arrivals', { encoding: 'buffer' });
    const read = async (format) =>
      linesOf((await headway(['consume', '--via', via, '--max=2', '--format', format], env).ended).stdout);

    const shown =
      via === 'kafka'
        ? [
            { key: 'h', value: 'one' },
            { key: 'h', valueBase64: '/wDD' },
          ]
        : [];
    expect((await read('json')).map((line) => JSON.parse(line))).toEqual([
      { partition: 0, offset: 0, timestamp, key: 'k', headers: shown, value: 'café' },
      { partition: 0, offset: 1, timestamp, keyBase64: '/wDD', headers: [], valueBase64: '/wDD' },
    ]);
    expect(await read('value')).toEqual(['café', '{"valueBase64":"/wDD"}']);
  });

  test('exits 1 when retention overtakes it, having read what is left', async ({
    headway,
    onTestFinished,
  }) => {
    const { emulator, env, put } = await startStream({ onTestFinished });
    await put(numbered(2));
    const run = headway(['consume', '--via', via, '--max=4'], env);
    await run.printed(/message 1/);
    await whileStopped(run, emulator, async () => {
      await put(numbered(5, 2));
      await emulator.clock.advance(25 * HOUR_MS);
      await put(numbered(2, 7));
    });
    const { status, stdout, stderr } = await run.ended;
    expect(linesOf(stdout)).toEqual([...numbered(2), ...numbered(2, 7)]);
    expect({ status, stderr }).toEqual({
      status: 1,
      stderr: expect.stringContaining('Fell behind retention'),
    });
  });

  test('ends quietly on a closed pipe, and commits nothing further', async ({ headway, onTestFinished }) => {
    const stream = await startStream({ onTestFinished });
    await stream.put(numbered(3));
    const run = headway(['consume', '--group=g', '--via', via], stream.env);
    await eventually(async () => expect(await stream.committedCount('g')).toBe(3));
    run.child.stdout.destroy();
    await stream.put(BULK);

    expect(await run.ended).toMatchObject({ status: 0, stderr: '' });
    expect(await stream.committedCount('g')).toBe(3);
  });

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

describe.concurrent('over Kafka', () => {
  test.for([
    [1, []],
    [3, []],
    [1, ['--group=g']],
    [3, ['--group=g']],
  ])(
    'it stops and says why when the stream is made again with %i partitions, given %j',
    async ([partitions, flags], { headway, onTestFinished }) => {
      const { emulator, env, put } = await startStream({ onTestFinished });
      await put(numbered(5));
      const run = headway(['consume', ...flags], env);
      await run.printed(/message 4/);
      await whileStopped(run, emulator, async () => {
        await emulator.streams.delete('tfl-arrivals');
        await emulator.streams.create(`pool/tfl-arrivals:${partitions}`);
        await emulator.streams.put('tfl-arrivals', numbered(12, 100));
      });
      const { status, stdout, stderr } = await run.ended;
      expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('made again') });
      expect(linesOf(stdout)).toEqual(numbered(5));
      expect(linesOf((await headway(['consume', '--until-idle', ...flags], env).ended).stdout)).toHaveLength(
        12,
      );
    },
  );

  test('`| head` takes nothing from the next run of a group', async ({ folder, onTestFinished }) => {
    const stream = await startStream({ onTestFinished });
    await stream.put(BULK);
    const words = ['-c', '"$@" | head -3', 'sh', process.execPath, COMMAND, 'consume', '--group=g'];
    const env = { ...stream.env, PATH: process.env.PATH, TFL_BASE_URL: 'http://127.0.0.1:9' };
    const { stdout, stderr } = await promisify(execFile)('/bin/sh', words, { cwd: folder, env });
    expect({ lines: linesOf(stdout), stderr }).toEqual({ lines: BULK.slice(0, 3), stderr: '' });
    expect(await stream.committedCount('g')).toBe(0);
  });

  test('a group keeps the start that --from gave it, and later ignores --from', async ({
    headway,
    onTestFinished,
  }) => {
    const { emulator, env } = await startStream({ onTestFinished });
    await emulator.streams.create('pool/other:2');
    const read = async () =>
      linesOf(
        (await headway(['consume', '--topic=other', '--group=g', '--from=end', '--until-idle'], env).ended)
          .stdout,
      );
    await emulator.streams.put('other', numbered(4));
    expect(await read()).toEqual([]);
    await emulator.streams.put('other', numbered(4, 4));
    expect((await read()).sort()).toEqual(numbered(4, 4));
  });

  test('a fetch asks for at most 1 MiB of a partition in a stream pool', async ({
    headway,
    onTestFinished,
  }) => {
    const { emulator, env } = await startStream({ onTestFinished });
    for (let n = 0; n < 4; n++) await emulator.streams.put('tfl-arrivals', ['.'.repeat(600_000)]);
    const fetches = emulator.faults.add({ kind: 'latency', operation: 'get', delayMs: 1 });
    expect((await headway(['consume', '--max=4'], env).ended).status).toBe(0);
    expect(fetches.timesFired).toBeGreaterThanOrEqual(4);
  });
});

test.concurrent.for([
  ['--from=yesterday', 'Give start, end, an offset'],
  ['--from=2026-02-30', 'Give start, end, an offset'],
  ['--topic=t --via=rest', 'set OCI_STREAM_ID'],
])('consume refuses %s', async ([flags, advice], { headway }) => {
  expect(await headway(['consume', ...flags.split(' ')]).ended).toMatchObject({
    status: 78,
    stderr: expect.stringContaining(advice),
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
