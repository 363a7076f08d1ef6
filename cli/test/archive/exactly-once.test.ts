import { mkdirSync, readdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { chance } from '../../../simulator/src/buses/chance.ts';
import { queryArchive } from '../../../testing/archive.ts';
import { eventually, test } from '../../../testing/headway.ts';
import { startStream } from '../../../testing/stream.ts';
import { ExpectedBoard } from '../../src/demo/expected-board.ts';
import { LIVE_TABLE, placesIn, placesOf, simulatedPolls } from './support.ts';

const TOPIC = 'tfl-arrivals';
const SEED = Number(process.env.SEED ?? 1);
const KILLS = Number(process.env.KILLS ?? 2);
const FAULTS = [
  { kind: 'disconnect', operation: 'get', count: 1 },
  { kind: 'error', operation: 'get', count: 1 },
  { kind: 'throttle', operation: 'get', throttleMs: 50, count: 2 },
  { kind: 'latency', delayMs: 20, count: 5 },
  { kind: 'drop-commit', count: 1 },
  { kind: 'lose-reply', operation: 'commit', count: 1 },
];

test(`kill -9 under faults leaves each offset once, and the fold is the board (seed ${SEED})`, {
  timeout: 30_000 + KILLS * 15_000,
}, async ({ headway, folder, onTestFinished }) => {
  const { emulator, env } = await startStream({ onTestFinished }, { name: 'unused', profile: 'open' });
  await fetch(`${emulator.endpoint}/20180418/streams`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({
      name: TOPIC,
      partitions: 3,
      retentionInHours: 168,
      streamPoolId: emulator.streams.find('unused').poolId,
    }),
  });
  await eventually(() => expect(emulator.streams.list()).toHaveLength(2));
  const polls = await simulatedPolls({ size: 80, seed: SEED }, 2 * KILLS, { TFL_COUNT: '3' });
  const dir = join(folder, 'archive');
  const expected = new ExpectedBoard();

  /** The polls are spread over six days, so that some rounds have several files to rename. */
  async function publish({ board, values }) {
    await emulator.clock.advance(Math.floor((3 * 86_400_000) / KILLS));
    mkdirSync(join(dir, `date=${new Date(emulator.clock.now()).toISOString().slice(0, 10)}`), {
      recursive: true,
    });
    await emulator.streams.put(
      TOPIC,
      values.map((value) => ({ key: JSON.parse(value).id, value })),
    );
    expected.apply(board);
  }

  for (let kill = 0; kill < KILLS; kill++) {
    for (const poll of polls.splice(0, 2)) await publish(poll);
    emulator.faults.add(FAULTS[Math.floor(chance(SEED, kill, 1) * FAULTS.length)]);
    const run = headway(['archive', dir], { ...env, KAFKA_TOPIC: TOPIC });
    const watchers = readdirSync(dir)
      .filter((name) => name.startsWith('date='))
      .map((name) => watch(join(dir, name)));
    // The moments that matter are a few milliseconds long, so the kill follows a change in the folder.
    let changesLeft = 1 + Math.floor(chance(SEED, kill, 2) * 12);
    const changed = new Promise((resolve) => {
      for (const watcher of watchers) watcher.on('change', () => --changesLeft === 0 && resolve());
    });
    await Promise.race([changed, run.printed(/Archived/).then(() => sleep(chance(SEED, kill, 3) * 20))]);
    await run.stop('SIGKILL');
    for (const watcher of watchers) watcher.close();
  }
  emulator.faults.clear();
  expect(await headway(['archive', dir, '--until-idle'], { ...env, KAFKA_TOPIC: TOPIC }).ended).toMatchObject(
    { status: 0 },
  );

  expect(await placesIn(dir)).toEqual(placesOf(await emulator.streams.read(TOPIC)));
  expect(emulator.streams.groups(TOPIC)).toMatchObject([{ name: 'headway-archive', lag: 0 }]);
  const asTfl = (cell) => (typeof cell === 'string' ? cell.replace(/^([\d-]+) (.*)\+00$/, '$1T$2Z') : cell);
  const live = (
    await queryArchive(
      dir,
      `SELECT * EXCLUDE (date, partition, "offset", messageTime, key, otherFields) FROM (${LIVE_TABLE})`,
    )
  ).map((row) =>
    Object.fromEntries(
      Object.entries(row).flatMap(([name, cell]) => (cell === null ? [] : [[name, asTfl(cell)]])),
    ),
  );
  expect(live.length).toBeGreaterThan(200);
  expect(expected.compare(live)).toEqual({ missing: [], extra: [] });
});
