import { control, longestStallMs } from '../clients/control.ts';
import { call } from '../clients/http.ts';
import { type EmulatorProcess, STREAM_ID, startEmulator } from '../programs/emulator.ts';
import { requireCount } from '../rounds.ts';
import type { Contestant, Row } from '../row.ts';

const CPU = 'CPU s';
const STALL = 'longest stall ms';
const BEFORE = 'peak MB before';
const AFTER = 'peak MB after';
const PARTITIONS = 50;
const CLIENTS = 10;

/** Moving a group gives it a commit in every partition. */
async function makeGroups({ endpoint }: EmulatorProcess, count: number): Promise<void> {
  const stream = `${endpoint}/20180418/streams/${STREAM_ID}`;
  const makeShare = async (_: unknown, first: number) => {
    for (let group = first; group < count; group += CLIENTS) {
      const groupName = `consumer-group-${group}`;
      await call(`${stream}/groupCursors`, JSON.stringify({ groupName, type: 'LATEST' }));
      await call(`${stream}/groups/${groupName}`, JSON.stringify({ type: 'LATEST' }), {}, 'PUT');
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, makeShare));
}

async function countLines(url: string): Promise<number> {
  let lines = 0;
  for await (const chunk of (await fetch(url)).body ?? []) {
    for (let at = chunk.indexOf(0x0a); at >= 0; at = chunk.indexOf(0x0a, at + 1)) lines++;
  }
  return lines;
}

function scraping(groups: number): Contestant {
  return async (scope) => {
    const emulator = await startEmulator(scope, { partitions: PARTITIONS });
    const { program, endpoint } = emulator;
    const linesWithNone = await countLines(`${endpoint}/metrics`);
    await makeGroups(emulator, groups);

    const before = { peakMB: program.peakMemoryMB(), cpuSec: program.cpuSeconds() };
    const stallMs = await longestStallMs(emulator, async () => {
      const lines = (await countLines(`${endpoint}/metrics`)) - linesWithNone;
      requireCount('series of groups', lines, groups * (2 * PARTITIONS + 1));
    });
    const cpuSec = program.cpuSeconds() - before.cpuSec;
    // What an open console asks for.
    await control(emulator, 'GET', 'overview');
    return { [CPU]: cpuSec, [STALL]: stallMs, [BEFORE]: before.peakMB, [AFTER]: program.peakMemoryMB() };
  };
}

export const scrape: Row = {
  name: 'scrape',
  about: 'a scrape of /metrics with 10,000 groups of 50 partitions, beside 1,000',
  needs: ['linux'],
  maxRounds: 3,
  prepare: async (_, tiny) => ({
    few: scraping(tiny ? 20 : 1000),
    many: scraping(tiny ? 200 : 10_000),
  }),
  targets: [
    { label: 'Peak memory in MB', of: ['many', AFTER], atMost: 400 },
    { label: 'CPU for ten times the groups', of: ['many', CPU], over: ['few', CPU], atMost: 12 },
  ],
};
