// Started by run.sh. Each numbered test gets a process and an emulator of its own, as a failure often aborts.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, open, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pino } from 'pino';
import { startEmulator } from '../../../src/index.ts';

const AT_ONCE = 8;
const TIMEOUT_MS = 900_000;
const REASONS_PAGE = 'docs/librdkafka-suite.md';
const root = process.env.LIBRDKAFKA_DIR;
const tests = join(root, 'tests');
const logs = join(root, 'logs');

/** The tests that its runner does not mark as local, manual or for its own mock broker. */
async function testsThatUseABroker() {
  const table = (await readFile(join(tests, 'test.c'), 'utf8')).match(/^struct test tests\[\][^;]+;/m)[0];
  return table
    .split('_TEST(')
    .filter((entry) => /^\d{4}_/.test(entry) && !/_mock,|TEST_F_(LOCAL|MANUAL)/.test(entry))
    .map((entry) => entry.match(/^\w+/)[0]);
}

async function run(number) {
  const path = join(logs, number);
  const logger = pino(pino.destination({ dest: `${path}.emulator.log`, append: false }));
  const emulator = await startEmulator({ profile: 'open', ephemeral: true, logger });
  await writeFile(`${path}.conf`, `bootstrap.servers=${emulator.bootstrapServers}\ntest.timeout.multiplier=2\n`);
  const output = await open(`${path}.log`, 'w');
  const env = {
    PATH: process.env.PATH,
    TESTS: number,
    RDKAFKA_TEST_CONF: `${path}.conf`,
    LD_LIBRARY_PATH: `${root}/src:${root}/src-cpp`,
  };
  const stdio = ['ignore', output.fd, output.fd];
  const options = { cwd: tests, env, stdio, timeout: TIMEOUT_MS, killSignal: 'SIGKILL' };
  await once(spawn('./test-runner', ['-p1', '-Q', '-L', '-V', '3.0.0'], options), 'close');
  await Promise.all([output.close(), emulator.close()]);
  return readFile(`${path}.log`, 'utf8');
}

/** A test that skips any part of itself is reported by the runner as skipped, not passed. */
function outcomeOf(name, log) {
  if (new RegExp(`\\[${name} */[^\\]]*\\] WARN: SKIPPING TEST`).test(log)) return 'SKIPPED';
  return log.includes(`= Test ${name} PASSED =`) ? 'PASSED' : 'FAILED';
}

await mkdir(logs, { recursive: true });
const chosen = process.argv.slice(2);
const names = (await testsThatUseABroker()).filter((name) => chosen.length === 0 || chosen.includes(name.slice(0, 4)));
const waiting = [...new Set(names.map((name) => name.slice(0, 4)))].reverse();
const outcomes = new Map();
await Promise.all(
  Array.from({ length: AT_ONCE }, async () => {
    for (let number = waiting.shift(); number; number = waiting.shift()) {
      const log = await run(number);
      for (const name of names.filter((each) => each.startsWith(number))) {
        outcomes.set(name, outcomeOf(name, log));
        console.log(outcomes.get(name).padEnd(8), name);
      }
    }
  }),
);

const reasons = await readFile(REASONS_PAGE, 'utf8');
const others = names.filter((name) => outcomes.get(name) !== 'PASSED');
const unexplained = others.filter((name) => !reasons.includes(`\`${name}\``));
console.log(`\n${names.length - others.length} of ${names.length} passed. The logs are in ${logs}`);
if (unexplained.length > 0) console.log(`Not passed, and not in ${REASONS_PAGE}: ${unexplained.join(' ')}`);
process.exitCode = unexplained.length > 0 || names.length === 0 ? 1 : 0;
