import { describe, expect } from 'vitest';
import { test } from '../../../testing/headway.ts';
import { startMockCluster } from '../../../testing/mock-cluster.ts';
import { numbered } from '../../../testing/stream.ts';
import { reportOf, startScratch } from './support/scratch.ts';

// On a given stream the scenarios take turns, and each waits out real timeouts.
describe.concurrent('verify passes on a stream that it is given', { timeout: 400_000 }, () => {
  test("on librdkafka's mock cluster", async ({ headway, onTestFinished }) => {
    const cluster = await startMockCluster();
    onTestFinished(cluster.close);
    await cluster.put('scratch', numbered(50));
    const report = await reportOf(headway(['verify', '--topic=scratch', '--json'], cluster.env));
    expect(report).toMatchObject({ failures: [], status: 0, scenarios: { length: 6 } });
  });

  test.for([
    ['kafka', 6],
    ['rest', 7],
  ])('over %s, with gaps in the offsets', async ([via, length], { headway, folder, onTestFinished }) => {
    const { emulator, env, flags } = await startScratch({ onTestFinished }, 4);
    emulator.faults.add({ kind: 'offset-gap' });
    const report = await reportOf(headway(['verify', flags[via], '--json'], { ...env, HOME: folder }));
    expect(report).toMatchObject({ failures: [], status: 0, scenarios: { length } });
    expect(emulator.faults.list()[0].timesFired).toBeGreaterThan(length);
  });

  test.for(['kafka', 'rest'])(
    'over %s, on one partition, with lost replies, throttling and closed connections',
    async (via, { headway, folder, onTestFinished }) => {
      const { emulator, env, flags } = await startScratch({ onTestFinished }, 1);
      emulator.faults.add({ kind: 'lose-reply', operation: 'put', count: 2 });
      emulator.faults.add({ kind: 'lose-reply', operation: 'commit', count: 2 });
      emulator.faults.add({ kind: 'throttle', operation: 'get', throttleMs: 300, count: 3 });
      emulator.faults.add({ kind: 'disconnect', everyMs: 4000 });
      const report = await reportOf(headway(['verify', flags[via], '--json'], { ...env, HOME: folder }));
      expect(report).toMatchObject({ failures: [], status: 0 });
      expect(report.scenarios[0].counts.duplicates).toBeGreaterThan(0);
    },
  );
});
