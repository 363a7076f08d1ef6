import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../testing/folder.ts';
import { eventually, headway, simulatorForTest, stackForTest } from './support/stack.ts';

test('a dry run prints each value as a line, and needs neither Kafka nor a state folder', async () => {
  const env = { TFL_BASE_URL: (await simulatorForTest()).url, STATE_DIR: temporaryFolder() };
  const { status, stdout } = await headway(['produce', '--dry-run', '--polls', '1'], env).ended;
  expect(status).toBe(0);
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => typeof JSON.parse(line).predictionKey),
  ).toEqual(Array(20).fill('string'));
  expect(readdirSync(env.STATE_DIR)).toEqual([]);
});

test('bad settings are all named at once, with status 78', async () => {
  const { status, stderr } = await headway(['produce'], {
    TFL_BASE_URL: 'http://127.0.0.1:9',
    TFL_RETRIES: 'x',
  }).ended;
  expect(status).toBe(78);
  expect(stderr.match(/^ {2}\w+/gm).join('')).toBe(
    '  TFL_RETRIES  KAFKA_BOOTSTRAP_SERVERS  KAFKA_USERNAME  KAFKA_PASSWORD',
  );
});

test('a token with an unquoted # logs in from a .env, and SIGTERM exits 0', async () => {
  const { env } = await stackForTest({ emulator: { authToken: 'a<b#c(d);e' } });
  const dotenv = join(temporaryFolder(), 'python.env');
  writeFileSync(
    dotenv,
    Object.entries(env)
      .map(([name, value]) => `${name}=${value} # a comment\r\n`)
      .join(''),
  );
  const run = headway(['produce', '--dotenv', dotenv], {
    TFL_BASE_URL: env.TFL_BASE_URL,
    POLL_INTERVAL_SEC: '600',
  });
  await eventually(() => expect(run.stderr).toMatch('published=20'));
  run.child.kill('SIGTERM');
  expect(await run.ended).toMatchObject({
    status: 0,
    stderr: expect.stringMatching('0 messages unconfirmed'),
  });
});

test('with --polls, a refused login ends the run at once with status 1', async () => {
  const { simulator, env } = await stackForTest({ emulator: { authToken: 'the-right-token' } });
  const { status, stderr } = await headway(['produce', '--polls', '9'], { ...env, KAFKA_PASSWORD: 'wrong' })
    .ended;
  expect([status, simulator.requestCount]).toEqual([1, 1]);
  expect(stderr).toMatch(/refused the login/);
});
