import { readdirSync } from 'node:fs';
import { startSimulator } from '@headway/simulator';
import { describe, expect } from 'vitest';
import { eventually, test } from '../../../testing/headway.ts';
import { numbered, startStream } from '../../../testing/stream.ts';
import { cutOffMidCommit, exitDuringHandshake } from './support/handshake-exit.ts';

describe.concurrent('a command', () => {
  test('that cannot close its Kafka client dies of the signal that stopped it, and does not exit under it', async ({
    headway,
    onTestFinished,
  }) => {
    const { run } = await cutOffMidCommit({ headway, onTestFinished });
    expect((await run.stop('SIGTERM')).stderr).toContain('cannot close while the broker is away');
    expect(run.child.signalCode).toBe('SIGTERM');
  });

  test('exits 0 although TLS handshakes resume as it ends', async ({ headway, onTestFinished }) => {
    expect(await exitDuringHandshake({ headway, onTestFinished }, 0)).toBe(0);
  });

  test.for(['kafka', 'rest'])(
    'over %s exits 0 when it is stopped in an outage with lines still to commit',
    async (via, { headway, onTestFinished }) => {
      const { emulator, env, put } = await startStream({ onTestFinished });
      await put(numbered(3));
      emulator.faults.add({ kind: 'error', operation: 'commit' });
      const run = headway(['consume', '--group=g', '--via', via], env);
      await run.printed(/message 2/);
      await emulator.close();
      expect(await run.stop('SIGTERM')).toMatchObject({
        status: 0,
        stderr: expect.stringContaining('delivered again'),
      });
    },
  );

  test.for(['doctor', 'board', '--help', 'produce --dry-run', 'simulate --port=0'])(
    'ends quietly on a closed pipe: %s',
    async (command, { headway, onTestFinished }) => {
      const { env } = await startStream({ onTestFinished });
      const simulator = await startSimulator({ size: 10 });
      onTestFinished(() => simulator.close());
      const run = headway(command.split(' '), { ...env, TFL_BASE_URL: simulator.url, LOG_LEVEL: 'warn' });
      run.child.stdout.destroy();
      const { status, stderr } = await run.ended;
      expect({ status, stderr: stderr.replace(/^Simulating.*\n/, '') }).toEqual({ status: 0, stderr: '' });
    },
  );

  test('leaves no temporary folder after SIGHUP: emulator --ephemeral', async ({ headway, folder }) => {
    const run = headway(['emulator', '--ephemeral', '--port=0', '--kafka-port=0']);
    await run.printed(/is ready/);
    await eventually(() => expect(readdirSync(folder)).toHaveLength(1));
    expect((await run.stop('SIGHUP')).status).toBe(0);
    expect(readdirSync(folder)).toEqual([]);
  });
});
