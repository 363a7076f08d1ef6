// This needs no peer, but is too slow for `npm test`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { COMMAND, test } from '../../../testing/headway.ts';
import { numbered, startStream } from '../../../testing/stream.ts';
import { placesIn, placesOf } from './support.ts';

const TOPIC = 'tfl-arrivals';

test('a full disk leaves no part of a file and no commit, and the next run loses nothing', async ({
  headway,
  folder,
  onTestFinished,
}) => {
  const { emulator, env } = await startStream({ onTestFinished }, { profile: 'open' });
  const args = ['archive', folder, '--until-idle'];
  await emulator.streams.put(TOPIC, numbered(5));
  await headway(args, env).ended;
  await emulator.streams.put(TOPIC, numbered(5000));

  // A cap on the size of files cuts a write short as a full disk does, and needs no privilege.
  const capped = spawn(
    '/bin/sh',
    ['-c', 'ulimit -f 16 && exec "$@"', '-', process.execPath, COMMAND, ...args],
    { env, cwd: folder },
  );
  const [stderr, [status]] = await Promise.all([text(capped.stderr), once(capped, 'close')]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/Cannot write to .*EFBIG/)]);
  expect(readdirSync(folder, { recursive: true }).join()).not.toContain('draft');
  expect(emulator.streams.groups(TOPIC)).toMatchObject([{ lag: 5000 }]);

  await headway(args, env).ended;
  expect(await placesIn(folder)).toEqual(placesOf(await emulator.streams.read(TOPIC)));
});
