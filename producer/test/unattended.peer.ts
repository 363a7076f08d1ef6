import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FAULT_KINDS } from '@headway/simulator';
import { expect, test } from 'vitest';
import { contentOf } from './support/records.ts';
import { eventually, headway, readStream, stackForTest } from './support/stack.ts';

test('with the broker down, SIGTERM still exits 0, and says how many messages were unconfirmed', async () => {
  const { simulator, stopEmulator, env } = await stackForTest();
  const run = headway(['produce'], { ...env, POLL_INTERVAL_SEC: '0.05' });
  await eventually(() => expect(run.stderr).toMatch('published=20'));
  await stopEmulator();
  simulator.advance(600_000);
  const savedBoards = () => readFileSync(join(env.STATE_DIR, 'producer.state'), 'utf8').match(/"began"/g);
  await eventually(() => expect(savedBoards()).toHaveLength(2));
  run.child.kill('SIGTERM');
  expect(await run.ended).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/[1-9]\d* messages unconfirmed/),
  });
});

test('a send that times out is made good once the broker answers again', async () => {
  const { simulator, emulator, env } = await stackForTest();
  emulator.faults.add({ kind: 'lose-reply' });
  const run = headway(['produce'], { ...env, KAFKA_TIMEOUT_SEC: '2', POLL_INTERVAL_SEC: '0.05' });
  await eventually(() => expect(run.stderr).toMatch('Poll failed'));
  simulator.advance(3_600_000);
  const asked = simulator.requestCount;
  await eventually(() => expect(simulator.requestCount).toBeGreaterThan(asked));
  emulator.faults.clear();
  await eventually(() => expect(run.stderr).toMatch('(repeated)'));
  expect(contentOf((await readStream(emulator)).folded)).toEqual(contentOf(simulator.board()));
});

test('no planted secret reaches any output or file, on any failure, at the most talkative level', async () => {
  const secrets = {
    TFL_APP_KEY: 'PLANTEDkey0123',
    TFL_APP_ID: 'PLANTEDid',
    KAFKA_PASSWORD: 'PLANTED#"to\\ken<',
  };
  const { simulator, emulator, env } = await stackForTest({
    simulator: { requestsPerBoard: 1 },
    emulator: { authToken: secrets.KAFKA_PASSWORD },
  });
  const variables = {
    ...env,
    ...secrets,
    LOG_LEVEL: 'trace',
    TFL_RETRIES: '0',
    TFL_TIMEOUT_SEC: '2',
    KAFKA_TIMEOUT_SEC: '2',
  };
  async function expectNoLeak(args, changes, expected) {
    const { stdout, stderr } = await headway(args, { ...variables, ...changes }).ended;
    expect(stdout + stderr).toMatch(expected);
    expect(stdout + stderr).not.toMatch('PLANTED');
  }

  const passing = FAULT_KINDS.filter((kind) => kind !== 'refused-key');
  for (const kind of passing) simulator.faults.add(kind);
  emulator.faults.add({ kind: 'error', operation: 'put', kafkaErrorCode: 29, count: 1 });
  await expectNoLeak(['produce', '--polls', `${passing.length + 2}`], {}, /Working again/);

  for (const args of [['produce', '--polls', '1'], ['doctor']]) {
    for (const [kind, expected] of [
      ['refused-key', /TFL_APP_KEY/],
      ['server-error', /503/],
      ['html', /HTML/],
    ]) {
      simulator.faults.add(kind);
      await expectNoLeak(args, {}, expected);
    }
    await Promise.all(
      [
        [{ KAFKA_PASSWORD: 'PLANTED-wrong' }, /refused the login/],
        [{ KAFKA_USERNAME: `tenancy/${secrets.KAFKA_PASSWORD}/pool` }, /refused the login/],
        [{ KAFKA_BOOTSTRAP_SERVERS: '127.0.0.1:9' }, /127.0.0.1:9/],
        [{ TFL_APP_KEY: 'PLANTED\nkey' }, /TFL_APP_KEY/],
        [{ TFL_RETRIES: secrets.TFL_APP_KEY, KAFKA_PASSWORD_FILE: 'PLANTED' }, /KAFKA_PASSWORD_FILE/],
      ].map(([changes, expected], index) =>
        expectNoLeak(args, { ...changes, STATE_DIR: `state-${index}` }, expected),
      ),
    );
  }
  for (const name of readdirSync(env.STATE_DIR)) {
    expect(readFileSync(join(env.STATE_DIR, name), 'utf8')).not.toMatch('PLANTED');
  }
}, 150_000);
