import { expect, test } from 'vitest';
import { headway, readStream, stackForTest } from './support/stack.ts';

test('a first board of 120,000 rows gets through one partition at 1 MB/s, showing progress', async () => {
  const { emulator, env } = await stackForTest({ simulator: { size: 120_000 } });
  const { status, stderr } = await headway(['produce', '--polls', '1'], { ...env, TFL_TIMEOUT_SEC: '120' })
    .ended;
  expect(stderr).toMatch('fetched=120000 published=120000');
  expect(stderr.match(/Sent \d+ of 120000 messages/g).length).toBeGreaterThan(5);
  expect(status).toBe(0);

  const { values, folded } = await readStream(emulator);
  expect([values.length, folded.length]).toEqual([120_000, 120_000]);
}, 400_000);
