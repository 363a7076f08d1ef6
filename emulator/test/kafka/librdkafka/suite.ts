// Started by run.sh. Each test gets a process and an emulator of its own, as a failure often aborts.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, open, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pino } from 'pino';
import { startEmulator } from '../../../src/index.ts';

const AT_ONCE = 6;
const TIMEOUT_MS = 900_000;
/** The tests that do not pass, under the reason for each. */
const REASONS_FILE = 'emulator/test/kafka/librdkafka/expected-failures.json';
/** The rest run in quick mode over plain TCP, which the mock brokers inside many of them need. */
const NOT_QUICK = ['0082_fetch_max_bytes'];
const WITH_LOGIN = ['0135_sasl_credentials', '0142_reauthentication'];

const root = process.env.LIBRDKAFKA_DIR;
const logs = join(root, 'logs');

/** Those that the runner's own table does not mark as local, manual or for a mock broker. */
async function testsThatUseABroker() {
  const [table] = (await readFile(join(root, 'tests/test.c'), 'utf8')).match(/^struct test tests\[\][^;]+;/m);
  return table
    .split('_TEST(')
    .filter((entry) => /^\d{4}_/.test(entry) && !/_mock,|TEST_F_(LOCAL|MANUAL)/.test(entry))
    .map((entry) => {
      const [name] = entry.match(/^\w+/);
      const flags = ['-p1', '-L', '-V', '3.0.0'];
      if (!NOT_QUICK.includes(name)) flags.push('-Q');
      if (entry.includes('"noautocreate"')) flags.push('-s', 'noautocreate');
      if (/TEST_F_KNOWN_ISSUE\b/.test(entry)) flags.push('-k');
      return { name, flags };
    });
}

async function run({ name, flags }) {
  const path = join(logs, name);
  const logger = pino(pino.destination({ dest: `${path}.emulator.log`, append: false }));
  const authToken = WITH_LOGIN.includes(name) ? 'token' : undefined;
  const emulator = await startEmulator({ profile: 'open', authToken, logger });
  const connection = authToken
    ? emulator.librdkafkaConfig()
    : { 'bootstrap.servers': emulator.bootstrapServers };
  const settings = Object.entries({ ...connection, 'test.timeout.multiplier': 2 });
  await writeFile(`${path}.conf`, settings.map(([key, value]) => `${key}=${value}\n`).join(''));

  const output = await open(`${path}.log`, 'w');
  const runner = spawn('./test-runner', [...flags, name], {
    cwd: join(root, 'tests'),
    env: {
      TESTS: name.slice(0, 4),
      RDKAFKA_TEST_CONF: `${path}.conf`,
      LD_LIBRARY_PATH: `${root}/src:${root}/src-cpp`,
    },
    stdio: ['ignore', output.fd, output.fd],
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  await once(runner, 'close');
  await Promise.all([output.close(), emulator.close()]);
  return outcomeOf(name, await readFile(`${path}.log`, 'utf8'));
}

/** A test that skips any part of itself has not passed. */
function outcomeOf(name, log) {
  if (new RegExp(`\\[${name} */[^\\]]*\\] WARN: SKIPPING TEST`).test(log)) return 'SKIPPED';
  return log.includes(`= Test ${name} PASSED =`) ? 'PASSED' : 'FAILED';
}

await mkdir(logs, { recursive: true });
const chosen = process.argv.slice(2);
const tests = (await testsThatUseABroker()).filter(
  ({ name }) => chosen.length === 0 || chosen.includes(name.slice(0, 4)),
);
const waiting = [...tests];
const others = [];
await Promise.all(
  Array.from({ length: AT_ONCE }, async () => {
    // The long ones are near the end.
    for (let test = waiting.pop(); test; test = waiting.pop()) {
      const outcome = await run(test);
      console.log(outcome.padEnd(8), test.name);
      if (outcome !== 'PASSED') others.push(test.name);
    }
  }),
);

const explained = Object.values(JSON.parse(await readFile(REASONS_FILE, 'utf8'))).flat();
const unexplained = others.filter((name) => !explained.includes(name));
console.log(`\n${tests.length - others.length} of ${tests.length} passed. The logs are in ${logs}`);
if (unexplained.length > 0) console.log(`Not passed, and not in ${REASONS_FILE}: ${unexplained.join(' ')}`);
process.exitCode = unexplained.length > 0 || tests.length === 0 ? 1 : 0;
