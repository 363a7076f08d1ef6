import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const COMMAND = fileURLToPath(new URL('../../../dist/headway.js', import.meta.url));
const NOWHERE = 'http://127.0.0.1:9';
const WARNING_LEVELS = [40, 50, 60, 'warn', 'error', 'fatal'];

export interface Addresses {
  endpoint: string;
  bootstrapServers: string;
}

/** The built `headway emulator`, on free ports. `launcher` is a command that is to run it. */
export function spawnEmulator(dataDir: string, flags: string[] = [], launcher: string[] = []) {
  const [program, ...words] = [...launcher, process.execPath, COMMAND, 'emulator', '--data-dir', dataDir];
  const child = spawn(
    program,
    [...words, '--port', '0', '--kafka-port', '0', '--profile', 'open', ...flags],
    {
      // Away from any `.env`.
      cwd: dirname(dataDir),
      env: { PATH: process.env.PATH, TFL_BASE_URL: NOWHERE, OCI_STREAMING_ENDPOINT: NOWHERE },
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  const ended = once(child, 'close');
  const complaints: string[] = [];
  const ready = new Promise<Addresses>((resolve, reject) => {
    createInterface(child.stderr).on('line', (line) => {
      const entry = line.startsWith('{') ? JSON.parse(line) : { level: 'error', msg: line };
      if (entry.msg.startsWith('The emulator is ready')) resolve(entry);
      else if (WARNING_LEVELS.includes(entry.level)) complaints.push(entry.msg);
    });
    void ended.then(([code, signal]) =>
      reject(new Error(`It ended with ${code ?? signal}: ${complaints.join('\n')}`)),
    );
  });
  // One that is killed while it starts is never ready.
  ready.catch(() => {});

  return {
    pid: child.pid,
    ready,
    complaints,
    /** Returns the exit status, or the signal that ended it. */
    async stop(signal: NodeJS.Signals) {
      child.kill(signal);
      const [code, endedBy] = await ended;
      return code ?? endedBy;
    },
  };
}
