import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { test as plainTest, vi } from 'vitest';

export const COMMAND = fileURLToPath(new URL('../dist/headway.js', import.meta.url));
const CLOSED_PORT = 'http://127.0.0.1:9';

export const eventually = (check) => vi.waitFor(check, { timeout: 45_000, interval: 10 });
export const linesOf = (text) => text.split('\n').filter(Boolean);

/** Gives each test a folder, and `headway(args, env)`, which runs the built command in it. */
export const test = plainTest.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  async folder({}, use) {
    const folder = mkdtempSync(join(tmpdir(), 'headway-cli-'));
    await use(folder);
    rmSync(folder, { recursive: true, force: true });
  },

  async headway({ folder }, use) {
    const runs = [];
    await use((args, env = {}) => {
      const child = spawn(process.execPath, [COMMAND, ...args], {
        cwd: folder,
        env: {
          HOME: folder,
          TMPDIR: folder,
          TFL_BASE_URL: CLOSED_PORT,
          OCI_STREAMING_ENDPOINT: CLOSED_PORT,
          ...env,
        },
      });
      const closed = once(child, 'close');
      const run = {
        child,
        stdout: '',
        stderr: '',
        ended: closed.then(([status]) => ({ status, stdout: run.stdout, stderr: run.stderr })),
        stop(signal) {
          child.kill(signal);
          return run.ended;
        },
        /** Waits for the pattern on either output, and gives its match. */
        printed: (pattern) =>
          eventually(() => {
            const match = pattern.exec(run.stdout) ?? pattern.exec(run.stderr);
            if (!match) throw new Error(`No ${pattern} in:\n${run.stdout}\n${run.stderr}`);
            return match;
          }),
      };
      for (const name of ['stdout', 'stderr']) {
        child[name].setEncoding('utf8').on('data', (text) => {
          run[name] += text;
        });
      }
      runs.push(run);
      return run;
    });
    await Promise.all(runs.map((run) => run.stop('SIGKILL')));
  },
});
