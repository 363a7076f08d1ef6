import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { eventually, linesOf, test } from '../../../testing/headway.ts';
import { startMockCluster } from '../../../testing/mock-cluster.ts';
import { numbered, startStream } from '../../../testing/stream.ts';

const DUMP = ['consume', '--format=json', '--until-idle'];

const valuesIn = async (emulator) => (await emulator.streams.read('tfl-arrivals')).map(({ value }) => value);

/** In each partition's own order, and without the offsets, which belong to the stream. */
const messagesIn = (dump) =>
  linesOf(dump)
    .map((line) => ({ ...JSON.parse(line), offset: undefined }))
    .sort((a, b) => a.partition - b.partition);

function fed(run, input) {
  run.child.stdin.on('error', () => {}).end(input);
  return run.ended;
}

// Side by side, since these spend most of their time waiting.
describe.concurrent('put', () => {
  test('carries a dump whole to another stream, and to another Kafka', async ({
    headway,
    onTestFinished,
  }) => {
    const { emulator, env } = await startStream({ onTestFinished }, { partitions: 4 });
    await emulator.streams.create('pool/copy:4');
    const binary = Buffer.of(0xff, 0, 10, 13);
    const headers = [
      { key: 'trace', value: 'one' },
      { key: 'trace', value: binary },
      { key: 'empty', value: '' },
    ];
    await emulator.streams.put('tfl-arrivals', [
      { key: 'k', value: 'two\nlines \u001b[31m 🚌', headers },
      { key: binary, value: binary },
      { key: 'gone', value: null },
      { key: '', value: '' },
      { value: '\ufeffmarked' },
      ...numbered(20),
    ]);
    const { stdout: dump } = await headway(DUMP, env).ended;
    expect(linesOf(dump)).toHaveLength(25);

    const cluster = await startMockCluster();
    onTestFinished(() => cluster.close());
    await cluster.put('copy', ['makes the topic']);
    for (const target of [env, cluster.env]) {
      const put = await fed(headway(['put', '--format=json', '--topic=copy'], target), dump);
      expect(put).toMatchObject({ status: 0, stderr: expect.stringContaining('Wrote 25 messages') });
      const { stdout: again } = await headway([...DUMP, '--topic=copy'], target).ended;
      expect(messagesIn(again).filter(({ value }) => value !== 'makes the topic')).toEqual(messagesIn(dump));
    }
    expect(await emulator.streams.read('copy', { encoding: 'buffer' })).toEqual(
      await emulator.streams.read('tfl-arrivals', { encoding: 'buffer' }),
    );
  });

  test('fits a line to the stream, and keeps a null header apart from an empty one', async ({
    headway,
    onTestFinished,
  }) => {
    const { emulator, env } = await startStream({ onTestFinished }, { partitions: 2 });
    const headers = [
      { key: 'null', value: null },
      { key: 'empty', value: '' },
    ];
    const line = JSON.stringify({ partition: 5, timestamp: 1_700_000_000_000, headers, value: 'v' });
    await fed(headway(['put', '--format=json', '--key=k'], env), line);
    expect(await emulator.streams.read('tfl-arrivals')).toEqual([
      { partition: 1, offset: 0, timestamp: 1_700_000_000_000, key: 'k', headers, value: 'v' },
    ]);
  });

  test('keeps the order of lines through throttling and retries', async ({
    headway,
    folder,
    onTestFinished,
  }) => {
    // A fault throttles it, since a busy machine may never write fast enough to meet the rate limit.
    const { emulator, env } = await startStream({ onTestFinished }, { profile: 'open' });
    const values = numbered(2200).map((text) => text.padEnd(1000, '.'));
    writeFileSync(join(folder, 'values.txt'), values.join('\r\n'));
    emulator.faults.add({ kind: 'error', operation: 'put', count: 1 });
    emulator.faults.add({ kind: 'throttle', operation: 'put', throttleMs: 100 });
    expect((await headway(['put', 'values.txt'], env).ended).status).toBe(0);
    const stored = await valuesIn(emulator);
    expect(stored.findIndex((value, at) => value !== values[at])).toBe(-1);
    expect(stored).toHaveLength(values.length);
    const metrics = await (await fetch(`${emulator.endpoint}/metrics`)).text();
    expect(metrics).toMatch(/throttles_total\{.*\} [1-9]/);
    expect(metrics).toContain('refusals_total{kind="injected"} ');
  });

  test.for([
    [
      'a message over 1 MiB',
      [],
      `a\n\n${'x'.repeat(2 ** 20 + 1)}`,
      'Line 3 makes a message of 1048577 bytes',
    ],
    [
      'a long key',
      ['--format=json'],
      `{"value":""}\n{"key":"${'k'.repeat(257)}","value":""}`,
      'Line 2 has a key',
    ],
    [
      'a dump taken for values',
      [],
      '\n{"partition":0,"offset":0,"timestamp":1,"key":null}',
      'Line 2 was printed by consume --format json. Add --format json',
    ],
  ])(
    'writes nothing of a file with %s',
    async ([, flags, text, problem], { headway, folder, onTestFinished }) => {
      const { emulator, env } = await startStream({ onTestFinished });
      writeFileSync(join(folder, 'lines'), text);
      const { status, stderr } = await headway(['put', 'lines', ...flags], env).ended;
      expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining(problem) });
      expect(await valuesIn(emulator)).toEqual([]);
    },
  );

  test('writes standard input as it comes, up to a bad line', async ({ headway, onTestFinished }) => {
    const { emulator, env } = await startStream({ onTestFinished });
    const run = headway(['put'], env);
    run.child.stdin.write('first\n');
    await eventually(async () => expect(await valuesIn(emulator)).toEqual(['first']));
    const { status, stderr } = await fed(run, Buffer.from('second\ncafé\nfourth\n', 'latin1'));
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('Line 3 is not UTF-8') });
    expect(await valuesIn(emulator)).toEqual(['first', 'second']);
  });

  test.for(['ends', 'stays open'])(
    'fails on a refused message when its input %s',
    async (input, { headway, onTestFinished }) => {
      const { emulator, env } = await startStream({ onTestFinished });
      emulator.faults.add({ kind: 'error', operation: 'put', kafkaErrorCode: 29 });
      const run = headway(['put'], env);
      run.child.stdin[input === 'ends' ? 'end' : 'write']('refused\n');
      const { status, stderr } = await run.ended;
      expect({ status, stderr }).toEqual({
        status: 1,
        stderr: expect.stringMatching(/authorization.*first 0/s),
      });
    },
  );

  test('fails when it is stopped before an acknowledgement', async ({ headway, onTestFinished }) => {
    const { emulator, env } = await startStream({ onTestFinished });
    emulator.faults.add({ kind: 'error', operation: 'put' });
    const run = headway(['put'], env);
    run.child.stdin.end('waiting\n');
    await eventually(() => expect(emulator.faults.list()[0].timesFired).toBeGreaterThan(0));
    expect(await run.stop('SIGINT')).toMatchObject({ status: 1, stderr: expect.stringContaining('Stopped') });
  });
});
