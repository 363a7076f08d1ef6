import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** What the program prints. It throws if the program fails. */
export async function run([program, ...args], env, input) {
  const running = promisify(execFile)(program, args, { env: { ...process.env, ...env }, timeout: 50_000 });
  running.child.stdin.end(input);
  return (await running).stdout;
}
