import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { fold, parseMessage } from '@headway/common';
import { expect } from 'vitest';
import { queryArchive } from '../../../testing/archive.ts';
import { test } from '../../../testing/headway.ts';
import { startStream } from '../../../testing/stream.ts';
import { documented, LIVE_TABLE, simulatedPolls } from './support.ts';

test('the documented Spark job builds the same live table as DuckDB and the fold', {
  timeout: 240_000,
}, async ({ headway, folder, onTestFinished }) => {
  const { emulator, env } = await startStream({ onTestFinished }, { partitions: 3, profile: 'open' });
  const values = (await simulatedPolls({ size: 80 }, 30, { TFL_COUNT: '3' })).flatMap((poll) => poll.values);
  values.push('{"predictionKey":"odd","id":"1","stationName":"Café","crowding":3}');
  const messages = ['not ours', ...values.map((value) => ({ key: JSON.parse(value).id, value }))];
  for (const part of [messages.slice(0, 500), messages.slice(500)]) {
    await emulator.streams.put('tfl-arrivals', part);
    expect(await headway(['archive', 'arrivals', '--until-idle'], env).ended).toMatchObject({ status: 0 });
  }

  writeFileSync(join(folder, 'live.py'), documented('python'));
  const local = [
    '--master',
    'local[1]',
    '--conf',
    'spark.ui.enabled=false',
    '--conf',
    'spark.sql.shuffle.partitions=2',
  ];
  await promisify(execFile)('spark-submit', [...local, 'live.py', 'arrivals', 'spark/live'], {
    cwd: folder,
    env: { ...process.env, SPARK_LOCAL_IP: '127.0.0.1', SPARK_LOCAL_HOSTNAME: 'localhost' },
  });

  // Spark writes times without a zone.
  const comparable = (table) =>
    `SELECT * REPLACE (${['messageTime', 'timestamp', 'expectedArrival', 'timeToLive'].map((name) => `epoch_us("${name}") AS "${name}"`)}) FROM (${table}) ORDER BY predictionKey`;
  const bySpark = await queryArchive(join(folder, 'spark'), comparable('FROM archive'));
  expect(bySpark).toEqual(await queryArchive(join(folder, 'arrivals'), comparable(LIVE_TABLE)));
  expect(bySpark.map((row) => row.predictionKey)).toEqual([...fold(values.map(parseMessage)).keys()].sort());
});
