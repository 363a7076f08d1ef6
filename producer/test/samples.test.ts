import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Shortcut } from '../src/tfl/shortcut.ts';
import { contentOf } from './support/records.ts';
import { Rig } from './support/rig.ts';

const samples = process.env.TFL_SAMPLES_DIR;
if (!samples) console.warn("Skipped the tests on TfL's real responses: TFL_SAMPLES_DIR is not set.");

const filesIn = (folder) => (samples ? readdirSync(join(samples, folder)).sort() : ['(no samples)']);
const read = (...path) => readFileSync(join(samples, ...path), 'utf8');

describe.skipIf(!samples)("TfL's real responses", () => {
  test.each(filesIn('boards'))(
    '%s: each row is published once, and not again when only clocks move',
    async (name) => {
      const text = read('boards', name);
      const records = JSON.parse(text);
      const rig = new Rig();
      const messages = await rig.pollBody(text);
      expect(messages.map(({ predictionKey, ...record }) => record)).toEqual(records);
      expect(rig.folded).toHaveLength(records.length);

      const later = (instant) => new Date(Date.parse(instant) + 30_000).toISOString();
      const moved = records.map((record) => ({
        ...record,
        timestamp: later(record.timestamp),
        timeToStation: record.timeToStation - 30,
        timing: record.timing && { ...record.timing, sent: later(record.timestamp) },
      }));
      expect(await rig.pollBody(JSON.stringify(moved), 30)).toEqual([]);
      expect(rig.outcome.verdict).toBe('fresh');
    },
  );

  test.each(filesIn('boards'))('%s is in the layout that the shortcut reads', (name) => {
    const records = JSON.parse(read('boards', name));
    expect(new Shortcut().read(Buffer.from(JSON.stringify(records)))).toHaveLength(records.length);
  });

  test('the fold follows five polls of one stop, of which the fourth is a repeat', async () => {
    const rig = new Rig();
    const verdicts = [];
    for (const name of filesIn('series/bus-stop')) {
      const text = read('series/bus-stop', name);
      await rig.pollBody(text);
      verdicts.push(rig.outcome.verdict);
      expect(contentOf(rig.folded)).toEqual(expect.arrayContaining(contentOf(JSON.parse(text))));
    }
    expect(verdicts).toEqual(['fresh', 'fresh', 'fresh', 'repeated', 'fresh']);
  });
});
