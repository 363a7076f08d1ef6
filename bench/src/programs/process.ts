import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Scope } from '../scope.ts';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
export const HEADWAY = [process.execPath, `${ROOT}dist/headway.js`];

const LONGEST_RUN_MS = 600_000;
const LONGEST_START_MS = 120_000;
const RETRY_INTERVAL_MS = 2;
const KEPT_LOG_CHARACTERS = 20_000;

export interface ProgramOptions {
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Without it, the output goes to /dev/null and costs the benchmark nothing. */
  onLine?: (line: string) => void;
}

/** A child process that sees none of the user's settings, and ends with its scope. */
export class Program {
  /** The end of its stderr. */
  log = '';
  readonly #child;
  readonly #closed: Promise<unknown>;

  constructor(
    scope: Scope,
    private readonly command: string[],
    { env, cwd = ROOT, onLine }: ProgramOptions = {},
  ) {
    const [file = '', ...args] = command;
    this.#child = spawn(file, args, {
      cwd,
      env: { PATH: process.env.PATH, HOME: cwd, ...env },
      stdio: ['ignore', onLine ? 'pipe' : 'ignore', 'pipe'],
    });
    this.#child.stderr?.on('data', (text) => {
      this.log = (this.log + text).slice(-KEPT_LOG_CHARACTERS);
    });
    if (onLine && this.#child.stdout) createInterface(this.#child.stdout).on('line', onLine);
    this.#closed = once(this.#child, 'close');
    scope.defer(() => this.stop('SIGTERM'));
  }

  /** Only a program that is waited for has a deadline, since a server must outlast all of its row's runs. */
  async succeeded(): Promise<void> {
    const deadline = setTimeout(() => this.#child.kill(), LONGEST_RUN_MS);
    await this.#closed.finally(() => clearTimeout(deadline));
    if (this.#child.exitCode !== 0) throw this.#failure('failed');
  }

  /** Tries until the program answers. */
  async answered<T>(attempt: () => Promise<T>): Promise<T> {
    const deadlineMs = performance.now() + LONGEST_START_MS;
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        if (this.#child.exitCode !== null || performance.now() > deadlineMs) {
          throw this.#failure(`did not answer (${(error as Error).message})`);
        }
        await sleep(RETRY_INTERVAL_MS);
      }
    }
  }

  async stop(signal: NodeJS.Signals): Promise<void> {
    this.#child.kill(signal);
    await this.#closed;
  }

  peakMemoryMB(): number {
    const status = readFileSync(`/proc/${this.#child.pid}/status`, 'utf8');
    return (Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) * 1024) / 1e6;
  }

  /** User and system time so far, of all threads. Linux counts it in hundredths of a second. */
  cpuSeconds(): number {
    const fields = readFileSync(`/proc/${this.#child.pid}/stat`, 'utf8').split(' ');
    return (Number(fields[13]) + Number(fields[14])) / 100;
  }

  #failure(what: string): Error {
    const name = this.command.map((word) => basename(word).slice(0, 40)).join(' ');
    return new Error(`${name} ${what}:\n${this.log.slice(-2000)}`);
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
