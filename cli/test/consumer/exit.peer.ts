import { expect, vi } from 'vitest';
import { test } from '../../../testing/headway.ts';
import { exitDuringHandshake } from './support/handshake-exit.ts';

const EXITS = Number(process.env.EXITS ?? 20);

// They mostly wait.
vi.setConfig({ maxConcurrency: 20 });

test.concurrent.for(Array.from({ length: EXITS }, (_, n) => n))(
  'exit %i is clean although TLS handshakes resume as it ends',
  { timeout: 120_000 },
  async (n, { headway, onTestFinished }) => {
    expect(await exitDuringHandshake({ headway, onTestFinished }, n % 10)).toBe(0);
  },
);
