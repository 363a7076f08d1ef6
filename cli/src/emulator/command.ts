import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
/** A terminal sends Ctrl-C to the command itself, and a second one would cut its clean-up short. */
const CTRL_C_PATIENCE_MS = 5000;

/** The command after `--`. From the moment it is made, the signals that would end us are meant for it. */
export class GuestCommand {
  #child: ChildProcess | undefined;
  #earlySignal: NodeJS.Signals | undefined;

  constructor(private readonly words: string[]) {
    for (const name of SIGNALS) process.on(name, () => this.#pass(name));
  }

  /** Gives its exit status, as a shell would. */
  async run(env: NodeJS.ProcessEnv): Promise<number> {
    if (this.#earlySignal) return statusOf(this.#earlySignal);
    const [file = '', ...args] = this.words;
    this.#child = spawn(file, args, { stdio: 'inherit', env });
    const [status, signal] = await once(this.#child, 'exit').catch((error: NodeJS.ErrnoException) => {
      const [exitCode, reason] =
        error.code === 'ENOENT'
          ? [127, 'it was not found']
          : [126, `it is not a program that you may run (${error.code})`];
      throw Object.assign(new Error(`Cannot run ${file}: ${reason}.`), { exitCode });
    });
    return status ?? statusOf(signal);
  }

  #pass(signal: NodeJS.Signals): void {
    const child = this.#child;
    if (!child) this.#earlySignal = signal;
    else if (signal !== 'SIGINT' || !process.stderr.isTTY) child.kill(signal);
    else setTimeout(() => child.kill(signal), CTRL_C_PATIENCE_MS).unref();
  }
}

function statusOf(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}
