import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { loadVariables, parseSettings, terminalText, type Variables } from '@headway/common';
import { replayFiles, startSimulator } from '@headway/simulator';
import { counted, figure } from './screen.ts';

const STOPS = 500;
const BUSES_PER_STOP = 4;
const POLL_INTERVAL_SEC = '2';
/** OCI takes 1 MB a second on a partition, so with this much for each, a first board is not a long wait. */
const BOARD_BYTES_PER_PARTITION = 1_500_000;
const LONDON_BOARD_BYTES = 15_000_000;
const MAX_PARTITIONS = 50;
/** All that --live takes from the user's settings. Their broker and their saved state are never touched. */
const LIVE_VARIABLES = /^TFL_/;

const TFL_CREDIT = [
  'Powered by TfL Open Data. Contains OS data © Crown copyright and database rights',
  '2016 and Geomni UK Map data © and database rights [2019].',
];

export interface DemoFlags {
  polls?: number;
  replay?: string;
  live?: boolean;
  dotenv?: string;
}

/** Where the boards come from. */
export interface Source {
  description: string[];
  /** The lines that must be shown with its data. */
  credit: string[];
  variables: Variables;
  partitions: number;
  /** How many boards it has, if it has an end. */
  polls?: number;
  close(): Promise<void>;
}

export async function openSource({ live, replay, dotenv }: DemoFlags): Promise<Source> {
  if (live) return liveSource(dotenv);
  return replay === undefined ? simulatedSource() : replayedSource(replay);
}

async function simulatedSource(): Promise<Source> {
  const { url, close } = await startSimulator({ size: STOPS, requestsPerBoard: 1 });
  return {
    description: [
      `Simulated buses, not TfL's data: ${figure(STOPS * BUSES_PER_STOP)} predictions at ${STOPS} stops.`,
      `A fresh board comes every ${POLL_INTERVAL_SEC} s, and stands for 30 s of traffic.`,
    ],
    credit: [],
    variables: { TFL_BASE_URL: url, TFL_COUNT: `${BUSES_PER_STOP}`, POLL_INTERVAL_SEC },
    partitions: 1,
    close,
  };
}

async function replayedSource(replayDir: string): Promise<Source> {
  const files = replayFiles(replayDir);
  let largestBytes = 0;
  for (const name of files) largestBytes = Math.max(largestBytes, await checkedSize(join(replayDir, name)));
  const { url, close } = await startSimulator({ replayDir });
  return {
    description: [`${counted(files.length, 'saved response')} in ${terminalText(replayDir)}`],
    credit: TFL_CREDIT,
    // A retry would take the next file, and so hide one that the producer refuses.
    variables: { TFL_BASE_URL: url, TFL_RETRIES: '0', POLL_INTERVAL_SEC },
    partitions: partitionsFor(largestBytes),
    polls: files.length,
    close,
  };
}

/** The producer would refuse a file that is no board too, but it cannot name it. */
async function checkedSize(path: string): Promise<number> {
  try {
    const bytes = await readFile(path);
    if (!Array.isArray(JSON.parse(new TextDecoder().decode(bytes))))
      throw new Error('its JSON is not a list');
    return bytes.length;
  } catch (cause) {
    const reason = terminalText((cause as Error).message);
    throw new Error(`${path} must hold a JSON list of predictions, saved as UTF-8: ${reason}`, { cause });
  }
}

function liveSource(dotenv?: string): Source {
  const entries = Object.entries(loadVariables(dotenv));
  const variables = Object.fromEntries(entries.filter(([name]) => LIVE_VARIABLES.test(name)));
  const { TFL_BASE_URL, TFL_MODE } = parseSettings(variables);
  return {
    description: [
      `Live ${TFL_MODE} arrivals from ${terminalText(TFL_BASE_URL)}`,
      "Polls wait for TfL's cache, so they can be a minute apart.",
    ],
    credit: TFL_CREDIT,
    variables,
    partitions: partitionsFor(LONDON_BOARD_BYTES),
    close: async () => {},
  };
}

function partitionsFor(boardBytes: number): number {
  return Math.min(Math.ceil(boardBytes / BOARD_BYTES_PER_PARTITION), MAX_PARTITIONS);
}
