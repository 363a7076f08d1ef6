import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const PYTHON = process.env.BENCH_PYTHON ?? 'python3';
/** Another build's `headway.js`, to compare this one with. */
export const BASELINE = process.env.BENCH_BASELINE;
export const SAMPLES_DIR = process.env.TFL_SAMPLES_DIR ?? '';

const runs = (command: string, ...args: string[]) => spawnSync(command, args).status === 0;

const PEERS = {
  kcat: {
    isPresent: () => runs('kcat', '-V'),
    advice: 'kcat is not on PATH. On Debian: apt install kcat',
  },
  time: {
    isPresent: () => runs('time', '--version'),
    advice: 'GNU time is not on PATH. On Debian: apt install time',
  },
  python: {
    isPresent: () => runs(PYTHON, '-c', 'import confluent_kafka'),
    advice: `${PYTHON} cannot import confluent_kafka. Run pip install confluent-kafka, or set BENCH_PYTHON to a Python that has it`,
  },
  samples: {
    isPresent: () => SAMPLES_DIR !== '' && existsSync(join(SAMPLES_DIR, 'series')),
    advice: 'TFL_SAMPLES_DIR does not name a folder of saved TfL responses with series/ in it',
  },
  linux: {
    isPresent: () => process.platform === 'linux',
    advice: "It reads the emulator's memory from /proc, so it needs Linux",
  },
};

export type Peer = keyof typeof PEERS;

/** What to do about each peer that is not here. */
export function adviceOnMissing(peers: Peer[]): string[] {
  return peers.filter((peer) => !PEERS[peer].isPresent()).map((peer) => PEERS[peer].advice);
}
