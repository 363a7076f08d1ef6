import { createLogger, parseSettings } from '@headway/common';
import { afterAll, expect, it } from 'vitest';
import { consume } from '../src/index.ts';
import { startMockCluster } from './support/mock-cluster.ts';

const cluster = await startMockCluster();
afterAll(() => cluster.close());

it("resumes at the next message on librdkafka's mock cluster", async () => {
  const sent = Array.from({ length: 500 }, (_, n) => `message ${n}`);
  await cluster.put('arrivals', sent);
  const received = [];
  const options = {
    settings: parseSettings({ ...cluster.env, KAFKA_TOPIC: 'arrivals' }, ['kafka']),
    logger: createLogger('silent'),
    signal: new AbortController().signal,
    group: 'readers',
    write: ({ value }) => void received.push(String(value)),
  };

  expect(await consume({ ...options, max: 123 })).toBe(123);
  expect(await consume({ ...options, untilIdle: true })).toBe(377);
  expect(received).toEqual(sent);
});
