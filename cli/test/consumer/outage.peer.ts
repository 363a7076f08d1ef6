import { describe, expect } from 'vitest';
import { test } from '../../../testing/headway.ts';
import { numbered, startStream } from '../../../testing/stream.ts';
import { cutOffMidCommit } from './support/handshake-exit.ts';

describe.concurrent('in an outage, a command', () => {
  test('that cannot close its Kafka client dies of the signal that stopped it, and does not exit under it', async ({
    headway,
    onTestFinished,
  }) => {
    const { run } = await cutOffMidCommit({ headway, onTestFinished });
    expect((await run.stop('SIGTERM')).stderr).toContain('cannot close while the broker is away');
    expect(run.child.signalCode).toBe('SIGTERM');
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

  test('that draws the board gives up on a broker that answers no fetch', async ({
    headway,
    onTestFinished,
  }) => {
    const { emulator, env, put } = await startStream({ onTestFinished });
    await put(numbered(1));
    emulator.faults.add({ kind: 'error', operation: 'get' });
    expect(await headway(['board'], env).ended).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('gave no messages for 15 s'),
    });
  });
});
