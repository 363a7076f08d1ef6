import { expect, vi } from 'vitest';
import { metadata } from '../../../emulator/src/kafka/apis/metadata.ts';
import { eventually, linesOf, test } from '../../../testing/headway.ts';
import { numbered, startStream } from '../../../testing/stream.ts';

test.for([[[]], [['--group=g']]])(
  'consume %j gets every message when the stream goes from 1 to 3 partitions',
  async ([flags], { headway, onTestFinished }) => {
    const { env, put } = await startStream({ onTestFinished }, { partitions: 3 });
    await put(numbered(12));
    // The emulator, like OCI, cannot add partitions, so it hides two at first.
    const { handle } = metadata;
    const hiding = vi.spyOn(metadata, 'handle').mockImplementation(async (...asked) => {
      const answer = await handle(...asked);
      for (const { partitions } of answer.topics) partitions?.splice(1);
      return answer;
    });
    onTestFinished(() => hiding.mockRestore());

    const run = headway(['consume', '--format=json', '--max=12', ...flags], env);
    await eventually(() => expect(run.stdout).toContain('"partition":0'));
    expect(run.stdout).not.toMatch(/"partition":[12]/);
    hiding.mockRestore();

    const { status, stdout } = await run.ended;
    expect(status).toBe(0);
    const messages = linesOf(stdout).map((line) => JSON.parse(line));
    expect(messages.map(({ value }) => value).sort()).toEqual(numbered(12).sort());
    expect(new Set(messages.map(({ partition }) => partition))).toEqual(new Set([0, 1, 2]));
  },
);
