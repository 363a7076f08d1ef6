import { join } from 'node:path';
import { fold, parseMessage } from '@headway/common';
import { startEmulator } from '@headway/emulator';
import { test } from '../../testing/headway.ts';
import { startMockCluster } from '../../testing/mock-cluster.ts';
import { consumeLines, produceBoards } from './support/flow.ts';

const NO_MISMATCH = { missing: [], extra: [] };

test.concurrent('a group gets every message once and in order across a restart of the emulator', async ({
  headway,
  folder,
  expect,
  onTestFinished,
}) => {
  const options = { dataDir: join(folder, 'data'), streams: ['tfl-stream-pool/tfl-arrivals:1'] };
  let emulator = await startEmulator(options);
  onTestFinished(() => emulator.close());
  const { expected, values } = await produceBoards(headway, emulator.env());

  const before = await consumeLines(headway, emulator.env(), '--group=flow', '--max=77');
  await emulator.close();
  emulator = await startEmulator(options);
  const after = await consumeLines(headway, emulator.env(), '--group=flow', '--until-idle');
  await emulator.close();

  expect(before).toEqual(values.slice(0, 77));
  expect(after).toEqual(values.slice(77));
  expect(expected.compare(fold([...before, ...after].map(parseMessage)).values())).toEqual(NO_MISMATCH);
});

test.concurrent("the same flow passes on librdkafka's three-broker mock cluster", async ({
  headway,
  expect,
  onTestFinished,
}) => {
  const cluster = await startMockCluster();
  onTestFinished(() => cluster.close());
  const { expected, values } = await produceBoards(headway, cluster.env);

  const before = await consumeLines(headway, cluster.env, '--group=flow', '--max=77');
  const lines = [...before, ...(await consumeLines(headway, cluster.env, '--group=flow', '--until-idle'))];

  // Its topics have four partitions, so the order holds for each key.
  const byKey = (texts) => texts.map(parseMessage).sort((a, b) => a.id.localeCompare(b.id));
  expect(before).toHaveLength(77);
  expect(byKey(lines)).toEqual(byKey(values));
  expect(expected.compare(fold(lines.map(parseMessage)).values())).toEqual(NO_MISMATCH);
});
