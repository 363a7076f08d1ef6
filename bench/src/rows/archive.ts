import { randomUUID } from 'node:crypto';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { streamDays } from '../data/simulated-days.ts';
import { costOf } from '../programs/cost.ts';
import { loginVariables, startEmulator, TOPIC } from '../programs/emulator.ts';
import { HEADWAY, Program, type ProgramOptions } from '../programs/process.ts';
import { requireCount } from '../rounds.ts';
import type { Row } from '../row.ts';
import type { Scope } from '../scope.ts';

const MESSAGES_PER_DAY = 200_000;
const CPU = 'CPU s';
const MEMORY = 'peak MB';
const SIZE = 'output MB';
const REPORT_CPU = 'report CPU s';
const REPORT_MEMORY = 'report peak MB';

async function costOfCommand(scope: Scope, args: string[], options: ProgramOptions) {
  const cwd = await scope.folder();
  return costOf(scope, [...HEADWAY, ...args], (timed) =>
    new Program(scope, timed, { ...options, cwd }).succeeded(),
  );
}

async function folderMB(dir: string): Promise<number> {
  const names = (await readdir(dir, { recursive: true })).filter((name) => name.endsWith('.parquet'));
  const files = await Promise.all(names.map((name) => stat(join(dir, name))));
  return files.reduce((sum, { size }) => sum + size, 0) / 1e6;
}

function archiveRow(name: string, messages: number, maxRounds: number): Row {
  return {
    name,
    about: `archive beside consume on ${messages.toLocaleString('en')} messages, and report on that archive`,
    needs: ['kcat', 'time'],
    maxRounds,
    async prepare(rowScope, tiny) {
      const [perDay, days] = tiny ? [1000, 2] : [MESSAGES_PER_DAY, messages / MESSAGES_PER_DAY];
      const emulator = await startEmulator(rowScope, { dataDir: await rowScope.folder() });
      const jsonBytes = await streamDays(rowScope, emulator.brokers, perDay, days);
      const env = { ...(await loginVariables(emulator)), KAFKA_TOPIC: TOPIC };

      return {
        async consume(scope) {
          const args = ['consume', `--group=${randomUUID()}`, `--max=${perDay * days}`];
          const { cpuSec, peakMB } = await costOfCommand(scope, args, { env });
          return { [CPU]: cpuSec, [MEMORY]: peakMB, [SIZE]: jsonBytes / 1e6 };
        },
        async archive(scope) {
          const dir = await scope.folder();
          const archived = await costOfCommand(scope, ['archive', dir, '--until-idle'], { env });
          let reportedCount = 0;
          const page = join(await scope.folder(), 'report.html');
          const reported = await costOfCommand(scope, ['report', dir, '--json', `--html=${page}`], {
            onLine(line) {
              reportedCount = JSON.parse(line).summary.messages;
            },
          });
          requireCount('messages in the report', reportedCount, perDay * days);
          return {
            [CPU]: archived.cpuSec,
            [MEMORY]: archived.peakMB,
            [SIZE]: await folderMB(dir),
            [REPORT_CPU]: reported.cpuSec,
            [REPORT_MEMORY]: reported.peakMB,
          };
        },
      };
    },
    targets: [
      { label: "archive's CPU over consume's", of: ['archive', CPU], over: ['consume', CPU], atMost: 3 },
      { label: "archive's peak memory in MB", of: ['archive', MEMORY], atMost: 300 },
      {
        label: "The JSON's size over the archive's",
        of: ['consume', SIZE],
        over: ['archive', SIZE],
        atLeast: 10,
      },
      {
        label: "report's CPU over archive's",
        of: ['archive', REPORT_CPU],
        over: ['archive', CPU],
        atMost: 0.2,
      },
    ],
  };
}

export const archive = archiveRow('archive', 1_000_000, 3);
export const archiveScale = archiveRow('archive-scale', 10_000_000, 1);
