// Installs and builds whatever is missing. It runs before `npm ci`, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const KAFKA_CLIENT = '@confluentinc/kafka-javascript';
const kafkaClientFolder = join(root, 'node_modules', KAFKA_CLIENT);

/** Runs a step quietly, and shows the end of its output only if it fails. */
function step(announcement, command, args, cwd = root) {
  console.error(`setup: ${announcement}`);
  // Dynamic linking needs no download. With JOBS set, the client's make files race.
  const { JOBS: _, ...env } = { ...process.env, CKJS_LINKING: 'dynamic' };
  const result = spawnSync(command, args, { cwd, env, encoding: 'utf8', maxBuffer: 256 * 1024 * 1024 });
  if (result.status === 0) return;
  const output = result.error?.message ?? `${result.stdout}${result.stderr}`;
  fail(`\`${command} ${args.join(' ')}\` failed:\n${output.split('\n').slice(-40).join('\n')}`);
}

function fail(reason) {
  console.error(`setup: ${reason}`);
  process.exit(1);
}

function dependenciesAreCurrent() {
  const installed = statSync(join(root, 'node_modules/.package-lock.json'), { throwIfNoEntry: false });
  return installed !== undefined && installed.mtimeMs >= statSync(join(root, 'package-lock.json')).mtimeMs;
}

function kafkaClientWorks() {
  const check = `process.exit(require('${KAFKA_CLIENT}').features.includes('ssl') ? 0 : 1)`;
  return spawnSync(process.execPath, ['--input-type=commonjs', '-e', check], { cwd: root }).status === 0;
}

if (!dependenciesAreCurrent() || !existsSync(kafkaClientFolder)) {
  // `install` keeps an addon that is already compiled, where `ci` would delete it.
  step('installing dependencies (about half a minute)', 'npm', ['install', '--ignore-scripts', '--no-save']);
}

if (!kafkaClientWorks()) {
  step(
    'fetching the Kafka client, or compiling it if there is no prebuilt one in reach (about two minutes, once)',
    'npm',
    ['run', 'install'],
    kafkaClientFolder,
  );
  if (!kafkaClientWorks()) {
    fail(
      'the Kafka client was built without TLS. Install the OpenSSL and zlib headers ' +
        `(libssl-dev and zlib1g-dev, or openssl-devel and zlib-devel), delete ${kafkaClientFolder}, and try again.`,
    );
  }
}

await import('./build.js');
