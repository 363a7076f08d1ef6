import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../../testing/headway.ts';

test('a Python virtual environment named .env is not taken for settings', async ({ headway, folder }) => {
  mkdirSync(join(folder, '.env'));
  const { stderr } = await headway(['produce', '--dry-run', '--polls', '1'], { TFL_RETRIES: '0' }).ended;
  expect(stderr).toContain('No whole answer from 127.0.0.1:9');
});
