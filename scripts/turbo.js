// Runs one task in every workspace, with Turborepo's telemetry off.
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';

// Its script is given to Node, since on Windows the `turbo` command is a .cmd file.
const turbo = createRequire(import.meta.url).resolve('turbo/bin/turbo');
const flags = ['run', '--concurrency=2', '--continue', ...process.argv.slice(2)];
const { status } = spawnSync(process.execPath, [turbo, ...flags], {
  stdio: 'inherit',
  env: { ...process.env, TURBO_TELEMETRY_DISABLED: '1' },
});
process.exitCode = status ?? 1;
