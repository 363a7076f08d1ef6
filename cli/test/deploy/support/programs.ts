import { execFile } from 'node:child_process';
import { networkInterfaces } from 'node:os';
import { fileURLToPath } from 'node:url';

export const REPOSITORY = fileURLToPath(new URL('../../../..', import.meta.url));
export const HEADWAY = `${REPOSITORY}dist/headway.js`;

/** Runs a program to its end, whatever its status. */
export function attempt(program, args, { input = '', ...options } = {}) {
  return new Promise((resolve) => {
    const child = execFile(program, args, { maxBuffer: 2 ** 28, ...options }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr, output: stdout + stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}

/** Runs a program that must succeed, and gives its standard output. */
export async function run(program, args, options) {
  const { status, stdout, output } = await attempt(program, args, options);
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} ended with ${status}:\n${output}`);
  return stdout.trimEnd();
}

/** Containers share the test's network, on fixed ports, so it must be a namespace with loopback alone. */
export function assertIsolated() {
  if (Object.keys(networkInterfaces()).join() !== 'lo' || !process.env.DEBIAN_ROOT) {
    throw new Error('Run this through its suite: .ci/run systemd, or .ci/run containers.');
  }
}

/** The figures of each `[POLL]` line in a producer's log. */
export function polls(log) {
  return [...log.matchAll(/\[POLL\] iter=\d+ fetched=(\d+) published=(\d+)/g)].map(
    ([, fetched, published]) => ({
      fetched: Number(fetched),
      published: Number(published),
    }),
  );
}
