// npm run soak:emulator -- [--kills 200] [--seed 1]
// Kills the emulator again and again under load, then checks that it has kept all that it acknowledged.
// The seed fixes the load's choices and the delays before the kills. The machine decides the rest.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { seeded } from '../../log/support/random.ts';
import { clientsOf } from '../clients.ts';
import { spawnEmulator } from '../emulator-process.ts';
import { audit } from './audit.ts';
import { History } from './history.ts';
import { KINDS_OF_CALL, PARTITIONS, TOPIC, WORKERS } from './load.ts';

const BUSY_WITHIN_MS = 60_000;
const { values } = parseArgs({
  options: { kills: { type: 'string', default: '200' }, seed: { type: 'string', default: '1' } },
});
const [kills, seed] = [Number(values.kills), Number(values.seed)];
if (!Number.isInteger(kills) || kills < 1 || !Number.isInteger(seed)) {
  throw new Error('--kills and --seed take whole numbers, and --kills at least 1');
}
// Oracle's SDK warns of each call that a kill cuts off.
console.warn = () => {};

const random = seeded(seed);
const history = new History();
const dataDir = join(await mkdtemp(join(tmpdir(), 'headway-soak-')), 'data');
let emulator = spawnEmulator(dataDir, ['--stream', `${TOPIC}:${PARTITIONS}`]);
process.on('exit', () => void emulator.stop('SIGKILL'));

async function stop(signal: 'SIGKILL' | 'SIGTERM') {
  const ending = await emulator.stop(signal);
  if (ending !== (signal === 'SIGKILL' ? signal : 0))
    history.findings.push(`The emulator ended with ${ending}`);
  for (const complaint of emulator.complaints) {
    if (complaint.includes('unfinished write')) history.count('torn tails cut');
    else history.findings.push(`The emulator logged: ${complaint}`);
  }
}

/** Until every kind of call has been acknowledged, so that no kill lands on an idle emulator. */
async function untilBusy() {
  const before = { ...history.counts };
  const deadlineMs = Date.now() + BUSY_WITHIN_MS;
  while (history.findings.length === 0) {
    const idle = KINDS_OF_CALL.filter((kind) => history.counts[kind] === before[kind]);
    if (idle.length === 0) return;
    if (Date.now() > deadlineMs) history.findings.push(`No ${idle.join(' or ')} got through`);
    await sleep(10);
  }
}

async function killUnderLoad(number: number, stream: { streamId: string; poolId: string }) {
  const closers = [];
  const round = {
    ...clientsOf(await emulator.ready),
    ...stream,
    number,
    history,
    afterKill: (close) => closers.push(close),
  };
  let isKilled = false;
  for (const work of WORKERS) {
    work({ ...round, random: seeded(random.below(2 ** 30)) }).catch((error) => {
      if (!isKilled) history.findings.push(`${work.name} failed before kill ${number}: ${error.message}`);
    });
  }
  await untilBusy();
  await sleep(random.below(300));
  isKilled = true;
  await stop('SIGKILL');
  await Promise.allSettled(closers.map((close) => close()));
}

const { control } = clientsOf(await emulator.ready);
const [{ stream_id: streamId, system_id: poolId }] = await control('GET', 'streams');
// Small segments, so that kills land on the change from one to the next.
await control('PATCH', `streams/${streamId}/settings`, { partition_size: 500 });

for (let number = 1; number <= kills && history.findings.length === 0; number++) {
  await killUnderLoad(number, { streamId, poolId });
  emulator = spawnEmulator(dataDir);
  if (random.chance(0.2)) {
    // An extra kill, somewhere in the start and its recovery.
    await sleep(random.below(600));
    await stop('SIGKILL');
    history.count('kills while starting');
    emulator = spawnEmulator(dataDir);
  }
  if (number % 10 === 0) console.error(`${number} kills, ${history.messages.size} messages`);
}

const promisedCount = history.messages.size;
await audit(clientsOf(await emulator.ready), streamId, history);
await stop('SIGTERM');
console.log({ seed, kills, messages: promisedCount, ...history.counts, findings: history.findings.length });
if (history.findings.length > 0) {
  console.error([...history.findings.slice(0, 20), `The data folder is kept: ${dataDir}`].join('\n'));
  process.exit(1);
}
await rm(dirname(dataDir), { recursive: true });
process.exit(0);
