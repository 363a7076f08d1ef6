import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { startBroker } from './broker.ts';

export function example(name) {
  return fileURLToPath(new URL(`../../../../docs/clients/${name}`, import.meta.url));
}

export async function run([program, ...args], env) {
  const options = { env: { ...process.env, ...env }, timeout: 50_000 };
  return (await promisify(execFile)(program, args, options)).stdout;
}

/** Each example sends its argument, then prints and commits what its group has not read yet. */
export async function expectToResume(command) {
  const { env } = await startBroker({ profile: 'oci', authToken: 'a(b)[c]:;#<' });
  expect(await run([...command, 'first'], env)).toBe('first\n');
  expect(await run([...command, 'second'], env)).toBe('second\n');
}
