import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Kafka, logLevel } from 'kafkajs';
import { expect } from 'vitest';
import { test } from '../../../testing/headway.ts';

const FREE_PORTS = ['--port=0', '--kafka-port=0'];
const ready = async (run) => JSON.parse((await run.printed(/^.*is ready.*\n/m))[0]);

test('an ephemeral emulator stops on SIGTERM, and leaves nothing behind', async ({ headway, folder }) => {
  const run = headway(['emulator', ...FREE_PORTS, '--ephemeral']);
  const { endpoint } = await ready(run);
  expect(endpoint).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect((await fetch(`${endpoint}/_emulator/health`)).status).toBe(200);
  expect((await run.stop('SIGTERM')).status).toBe(0);
  expect(await readdir(folder)).toEqual([]);
});

test('a port or a folder that is in use is named', async ({ headway }) => {
  const { port } = await ready(headway(['emulator', ...FREE_PORTS]));
  const [samePort, sameFolder] = await Promise.all([
    headway(['emulator', `--port=${port}`, '--kafka-port=0', '--ephemeral']).ended,
    headway(['emulator', ...FREE_PORTS]).ended,
  ]);
  expect(samePort).toMatchObject({ status: 1, stderr: expect.stringContaining(`Port ${port} is in use`) });
  expect(sameFolder).toMatchObject({ status: 1, stderr: expect.stringContaining('.headway/emulator') });
});

test.for([
  [['--stream=a/b/c'], {}, 'POOL/NAME:PARTITIONS'],
  [['--stream=pool/name:51'], {}, '50 partitions'],
  [['--ephemeral', '--data-dir=here'], {}, '--data-dir'],
  [[], { EMULATOR_AUTH_TOKEN_FILE: 'missing' }, 'EMULATOR_AUTH_TOKEN_FILE'],
])('the settings %j %j exit 78', async ([flags, env, cause], { headway }) => {
  const result = await headway(['emulator', ...FREE_PORTS, ...flags], env).ended;
  expect(result).toMatchObject({ status: 78, stderr: expect.stringContaining(cause) });
});

test('the auth token of a .env is the only password, and is never shown', async ({ headway, folder }) => {
  const token = 'p(a#ss;wo<rd';
  await writeFile(join(folder, '.env'), `EMULATOR_AUTH_TOKEN=${token}\nLOG_LEVEL=trace\n`);
  const run = headway(['emulator', ...FREE_PORTS, '--ephemeral']);
  const { endpoint, bootstrapServers } = await ready(run);
  const env = await (await fetch(`${endpoint}/_emulator/env`)).text();
  const username = /tenancy[\w./]+/.exec(env)[0];
  async function logIn(password) {
    const sasl = { mechanism: 'plain', username, password };
    const admin = new Kafka({
      brokers: [bootstrapServers],
      sasl,
      logLevel: logLevel.NOTHING,
      retry: { retries: 0 },
    }).admin();
    return admin.listTopics().finally(() => admin.disconnect());
  }
  expect(await logIn(token)).toEqual([]);
  await expect(logIn(`${token}x`)).rejects.toThrow('Authentication failed');
  const { stdout, stderr } = await run.stop('SIGTERM');
  expect(env + stdout + stderr).not.toContain('ss;wo');
});
