import { readdirSync } from 'node:fs';
import { startSimulator } from '@headway/simulator';
import { describe, expect } from 'vitest';
import { eventually, test } from '../../../testing/headway.ts';
import { startStream } from '../../../testing/stream.ts';

describe.concurrent('a command', () => {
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
