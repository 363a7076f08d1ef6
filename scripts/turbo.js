// Runs one task in every workspace, with Turborepo's telemetry off.
import { spawnSync } from 'node:child_process';

const { status } = spawnSync('turbo', ['run', '--concurrency=2', '--continue', ...process.argv.slice(2)], {
  stdio: 'inherit',
  env: { ...process.env, TURBO_TELEMETRY_DISABLED: '1' },
});
process.exitCode = status ?? 1;
