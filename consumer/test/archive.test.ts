import { readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createLogger, parseMessage, parseSettings } from '@headway/common';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { queryArchive } from '../../testing/archive.ts';
import { temporaryFolder } from '../../testing/folder.ts';
import { eventually } from '../../testing/headway.ts';
import { numbered, startStream } from '../../testing/stream.ts';
import { ArchiveFolder } from '../src/archive/folder.ts';
import { archive } from '../src/archive/index.ts';

const TOPIC = 'tfl-arrivals';
const DAY_MS = 86_400_000;

const filesIn = (dir) =>
  readdirSync(dir, { recursive: true })
    .filter((name) => /parquet|draft/.test(name))
    .sort();
const offsetsIn = async (dir) =>
  (await queryArchive(dir, 'SELECT "offset"::INTEGER AS n FROM archive ORDER BY n')).map(({ n }) => n);

async function startArchive(context, { dir = temporaryFolder(), ...options } = {}) {
  const { emulator, env } = await startStream(context, { profile: 'open', ...options });
  const log = [];
  const logger = createLogger('info', { write: (line) => log.push(JSON.parse(line).msg) });
  const settings = parseSettings({ ...env, KAFKA_TOPIC: options.name }, ['kafka']);
  const run = (changes) =>
    archive({ settings, logger, signal: context.signal, dir, group: 'archive', untilIdle: true, ...changes });
  return {
    emulator,
    dir,
    log,
    run,
    put: (messages) => emulator.streams.put(options.name ?? TOPIC, messages),
  };
}

describe('a row', () => {
  async function rowOf(value, message = {}) {
    const dir = temporaryFolder();
    const folder = await ArchiveFolder.open(dir);
    folder.add({ partition: 2, offset: 2 ** 33, timestamp: 1500, key: null, value, ...message });
    await folder.finishRound({ topic: TOPIC, ends: [], gaps: [] });
    await folder.close();
    const [row] = await queryArchive(
      dir,
      'SELECT * REPLACE (hex(value) AS value, hex(key) AS key) FROM archive',
    );
    return Object.fromEntries(Object.entries(row).filter(([, cell]) => cell !== null));
  }
  const json = (fields) => Buffer.from(JSON.stringify({ predictionKey: 'a', ...fields }));
  const hex = (bytes) => bytes?.toString('hex').toUpperCase();

  test("has the message's place, and TfL's fields in typed columns", async () => {
    const fields = {
      stationName: 'Café 🚌',
      timeToStation: 90,
      timestamp: '2026-03-02T08:00:00.1234567Z',
      timing: { sent: 'x' },
    };
    const headers = [{ by: Buffer.from('me') }, { by: Buffer.from([255]) }];

    expect(await rowOf(json(fields), { key: Buffer.from([0, 255]), headers })).toEqual({
      date: '1970-01-01',
      partition: 2,
      offset: '8589934592',
      messageTime: '1970-01-01 00:00:01.5+00',
      key: '00FF',
      headers: '[{"key":"by","value":"me"},{"key":"by","valueBase64":"/w=="}]',
      predictionKey: 'a',
      stationName: 'Café 🚌',
      timeToStation: 90,
      timestamp: '2026-03-02 08:00:00.123456+00',
      timing: '{"sent":"x"}',
      otherFields: '{"timestamp":"2026-03-02T08:00:00.1234567Z"}',
    });
  });

  test.each([
    ['2026-03-02T08:00:00.123456Z', undefined],
    ['2026-03-02T08:00:00.1234567Z', '{"timeToLive":"2026-03-02T08:00:00.1234567Z"}'],
  ])('in the usual order loses no digit of %s', async (timeToLive, otherFields) => {
    const row = await rowOf(Buffer.from(JSON.stringify({ timeToLive, predictionKey: 'a' })));

    expect([row.timeToLive, row.otherFields]).toEqual(['2026-03-02 08:00:00.123456+00', otherFields]);
  });

  test('keeps a field that has no column, or does not fit it', async () => {
    const odd = {
      crowding: [1],
      offset: 7,
      id: 5,
      towards: null,
      stationName: 'half \ud83d',
      timeToStation: 2 ** 40,
      timeToLive: '0001-01-01T00:00:00',
      operationType: '2',
    };
    const row = await rowOf(json(odd));

    expect(JSON.parse(row.otherFields)).toEqual(odd);
    expect(row).toMatchObject({ operationType: 2, offset: '8589934592' });
    expect(row.value).toBeUndefined();
  });

  test.each([
    ['text', Buffer.from('hello')],
    ['empty', Buffer.alloc(0)],
    ['absent', null],
    ["someone else's JSON", Buffer.from('{"id":"1"}')],
    ['not UTF-8', Buffer.from('{"predictionKey":"caf\xe9"}', 'latin1')],
    ['changed by parsing', Buffer.from('{"predictionKey":"a","serial":12345678901234567890}')],
  ])('keeps the bytes of a value that is %s', async (_, value) => {
    expect((await rowOf(value)).value).toBe(hex(value));
  });

  test('says what JSON.parse says of a value with a few bytes changed, or else keeps its bytes', async () => {
    const usual =
      '{"id":"1","operationType":2,"towards":"é","timeToStation":-10,"timing":{"a":"b"},"predictionKey":"k"}';
    const edit = fc.tuple(
      fc.nat(usual.length),
      fc.nat(2),
      fc.constantFrom('', ...'{}",:\\ 0.-e\n\u0000', '"id":"2",'),
    );
    const values = fc
      .sample(fc.array(edit, { maxLength: 2 }), { seed: 1, numRuns: 5000 })
      .map((edits) =>
        Buffer.from(
          edits.reduce((text, [at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut), usual),
        ),
      );
    const dir = temporaryFolder();
    const folder = await ArchiveFolder.open(dir);
    for (const [offset, value] of values.entries())
      folder.add({ partition: 0, offset, timestamp: 0, key: null, value });
    await folder.finishRound({ topic: TOPIC, ends: [], gaps: [] });
    await folder.close();
    const rows = await queryArchive(
      dir,
      'SELECT id, operationType, towards, timeToStation, timing, predictionKey, otherFields, hex(value) AS value FROM archive ORDER BY "offset"',
    );

    for (const [offset, { value, otherFields, timing, ...cells }] of rows.entries()) {
      const filled = Object.entries({ ...cells, timing: JSON.parse(timing) }).filter(
        ([, cell]) => cell !== null,
      );
      const record = { ...Object.fromEntries(filled), ...JSON.parse(otherFields) };
      expect(record).toEqual(JSON.parse(JSON.stringify(parseMessage(values[offset]) ?? {})));
      if (value !== null || !('predictionKey' in record)) expect(value).toBe(hex(values[offset]));
    }
    expect(rows.filter(({ value }) => value === null).length).toBeGreaterThan(1000);
    expect(rows).toHaveLength(values.length);
  });

  test.each([-1, 2 ** 60])('is dated 1970 if its time is %d', async (timestamp) => {
    expect((await rowOf(json({}), { timestamp })).date).toBe('1970-01-01');
  });
});

describe('the folder', () => {
  async function writeTwoDays(dir) {
    const folder = await ArchiveFolder.open(dir);
    for (const [offset, day] of [0, 1, 0].entries()) {
      folder.add({ partition: 0, offset, timestamp: day * DAY_MS, key: null, value: null });
    }
    const files = await folder.finishRound({
      topic: TOPIC,
      ends: [{ partition: 0, offset: 2, timestamp: 0 }],
      gaps: [],
    });
    await folder.close();
    return files;
  }
  const toDraft = (path) => renameSync(path, join(path, '../.1.draft'));

  test('completes a round that a crash left half renamed', async () => {
    const dir = temporaryFolder();
    toDraft((await writeTwoDays(dir))[1]);
    const folder = await ArchiveFolder.open(dir);
    await folder.close();

    expect(folder.note.ends).toMatchObject([{ offset: 2 }]);
    expect(await offsetsIn(dir)).toEqual([0, 1, 2]);
  });

  test('drops a round of which no file had appeared', async () => {
    const dir = temporaryFolder();
    (await writeTwoDays(dir)).forEach(toDraft);
    const folder = await ArchiveFolder.open(dir);
    await folder.close();

    expect(folder.note).toBeUndefined();
    expect(filesIn(dir)).toEqual([]);
  });

  test('has one writer at a time', async () => {
    const dir = temporaryFolder();
    const folder = await ArchiveFolder.open(dir);

    await expect(ArchiveFolder.open(dir)).rejects.toThrow('Another `headway archive` is writing');
    await folder.close();
  });

  test('names a newest file that it cannot read, rather than guess where to go on', async () => {
    const dir = temporaryFolder();
    const files = await writeTwoDays(dir);
    for (const path of files) writeFileSync(path, 'damaged');

    await expect(ArchiveFolder.open(dir)).rejects.toMatchObject({
      exitCode: 78,
      message: expect.stringContaining('0000000001.parquet'),
    });
  });
});

describe('a run', () => {
  test('goes on from the files whatever its group says, and commits them', async (context) => {
    const { emulator, dir, run, put } = await startArchive(context);
    await put(numbered(3));
    await run({ dir: temporaryFolder() });
    await run();
    await put(numbered(2));
    await run({ group: 'other' });

    expect(await offsetsIn(dir)).toEqual([0, 1, 2, 3, 4]);
    expect(emulator.streams.groups(TOPIC)).toMatchObject([
      { name: 'archive', lag: 2 },
      { name: 'other', lag: 0 },
    ]);
  });

  test('makes a file once it has caught up and then every five minutes, and commits no sooner', async (context) => {
    const { emulator, dir, run, put } = await startArchive(context);
    const lag = () => emulator.streams.groups(TOPIC)[0]?.lag;
    const stop = new AbortController();
    await put(numbered(3));
    const running = run({ untilIdle: false, signal: stop.signal });
    await eventually(() => expect(lag()).toBe(0));
    await put(numbered(2));
    await eventually(() => expect(filesIn(dir).join()).toContain('.2.draft'));
    expect([lag(), await offsetsIn(dir)]).toEqual([2, [0, 1, 2]]);

    const now = performance.now.bind(performance);
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + 300_000);
    context.onTestFinished(() => clock.mockRestore());
    await eventually(() => expect(lag()).toBe(0));
    expect(await offsetsIn(dir)).toEqual([0, 1, 2, 3, 4]);
    stop.abort();
    await running;
  });

  test('reports a gap that retention left, and records it', async (context) => {
    const { emulator, dir, log, run, put } = await startArchive(context);
    await put(numbered(2));
    await run();
    await put(numbered(3));
    await emulator.clock.advance(2 * DAY_MS);
    await put(numbered(1));
    await run();
    const folder = await ArchiveFolder.open(dir);
    await folder.close();

    expect(log.join()).toContain('offsets 2 to 4 of partition 0');
    expect(folder.note.gaps).toEqual([{ partition: 0, from: 2, to: 5 }]);
    expect(await offsetsIn(dir)).toEqual([0, 1, 5]);
  });

  test.for([
    { stream: 'is shorter', count: 1, evidence: 'partition 0 ends before offset 2' },
    {
      stream: 'has grown past the archive',
      count: 9,
      evidence: 'offset 2 of partition 0 holds another message',
    },
    { stream: 'has a new id', count: 9, topicId: 'old', evidence: 'it has a new id' },
    { stream: 'has another name', count: 9, topic: 'other', evidence: 'the archive is of "other"' },
  ])('refuses a stream that $stream', async ({ count, topic = TOPIC, topicId, evidence }, context) => {
    const { dir, run, put } = await startArchive(context);
    const folder = await ArchiveFolder.open(dir);
    const end = { partition: 0, offset: 2, timestamp: 1 };
    folder.add({ ...end, key: null, value: null });
    await folder.finishRound({ topic, topicId, ends: [end], gaps: [] });
    await folder.close();
    await put(numbered(count));

    await expect(run()).rejects.toMatchObject({ exitCode: 78, message: expect.stringContaining(evidence) });
    expect(await offsetsIn(dir)).toEqual([2]);
  });

  test('keeps what it had read when the stream is made again under it', async (context) => {
    const { emulator, dir, run, put } = await startArchive(context);
    await put(numbered(1));
    const failure = run({ untilIdle: false }).catch((error) => error);
    await eventually(() => expect(filesIn(dir).join()).toContain('1.parquet'));
    await put(numbered(1));
    await eventually(() => expect(filesIn(dir).join()).toContain('.2.draft'));
    await emulator.streams.delete(TOPIC);
    await emulator.streams.create(`pool/${TOPIC}:1`);
    await put(numbered(9));

    expect(await failure).toMatchObject({ exitCode: 78, message: expect.stringContaining('a new folder') });
    expect(await offsetsIn(dir)).toEqual([0, 1]);
  });
});
