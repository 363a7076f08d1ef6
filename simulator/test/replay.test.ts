import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { temporaryFolder } from '../../testing/folder.ts';
import { simulatorForTest } from './support/simulator.ts';

const NOON = new Date('2030-06-01T12:00:00Z');

function folderOf(files) {
  const dir = temporaryFolder();
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(dir, name), name.endsWith('.gz') ? gzipSync(text) : text);
  }
  return dir;
}

const board = (time, fields = {}) => JSON.stringify([{ timestamp: `2021-03-17T${time}Z`, ...fields }]);
const timeOf = (rows) => rows[0]?.timestamp.slice(11, 19);

/** The board's time at each of these seconds after the start. */
async function timesAt(seconds, files, options = {}) {
  const replay = { replayDir: folderOf(files), shift: true, startAt: NOON, speed: 0, ...options };
  const { simulator, rows } = await simulatorForTest(replay);
  const times = [];
  for (const [index, second] of seconds.entries()) {
    simulator.advance((second - (seconds[index - 1] ?? 0)) * 1000);
    times.push(timeOf(await rows()));
  }
  return times;
}

it('serves the files in name order, then the last one again', async () => {
  const files = {
    'p10.JSON': '[10]',
    'p2.json': '\uFEFF[2]\r\n',
    'p3.json.gz': 'not valid',
    '._p1.json': 'junk',
    'notes.txt': 'junk',
  };
  const { get } = await simulatorForTest({ replayDir: folderOf(files) });
  const body = async () => Buffer.from(await (await get()).arrayBuffer()).toString();

  expect([await body(), await body(), await body(), await body()]).toEqual([
    '[2]\r\n',
    'not valid',
    '[10]',
    '[10]',
  ]);
});

it('names a folder that is missing or has nothing to replay, and a file that it cannot unpack', async () => {
  const dir = folderOf({});
  await expect(simulatorForTest({ replayDir: dir })).rejects.toThrow(
    `no .json or .json.gz file to replay in ${dir}`,
  );
  await expect(simulatorForTest({ replayDir: `${dir}/x` })).rejects.toThrow(/replay folder.*no such file/);
  writeFileSync(join(dir, 'cut.json.gz'), gzipSync('[]').subarray(0, 12));
  await expect(simulatorForTest({ replayDir: dir, shift: true })).rejects.toThrow(
    /Cannot read .*cut\.json\.gz/,
  );
});

it('loops one file per request, each lap later than the last', async () => {
  const replayDir = folderOf({ '1.json': board('08:00:00'), '2.json': board('08:00:45') });
  const { rows } = await simulatorForTest({ replayDir, loop: true });
  const times = [await rows(), await rows(), await rows(), await rows()].map(timeOf);

  expect(times).toEqual(['08:00:00', '08:00:45', '08:01:15', '08:02:00']);
});

describe('a shifted replay', () => {
  const files = { '1.json': board('08:00:00'), '2.json': board('08:00:45'), '3.json': board('08:00:45') };

  it('moves every time by the same whole seconds, and nothing else', async () => {
    const row = (day, hour) => ({
      timestamp: `${day}T${hour}:00:00.0333466Z`,
      expectedArrival: `${day}T${hour}:02:29Z`,
      timing: { read: `${day}T${hour}:00:01.4`, received: '0001-01-01T00:00:00', adjustment: '-00:00:03.74' },
      towards: 'Café, since 2021-03-17T08:00:00',
      baseVersion: '20210317',
    });
    const replayDir = folderOf({ '1.json': JSON.stringify([row('2021-03-17', '08')], null, 2) });
    const { rows } = await simulatorForTest({ replayDir, shift: true, startAt: new Date(+NOON + 500) });

    expect(await rows()).toEqual([row('2030-06-01', '12')]);
  });

  it('keeps the recorded pace, however often it is asked', async () => {
    expect(await timesAt([0, 0, 44, 45, 9000], files)).toEqual([
      '12:00:00',
      '12:00:00',
      '12:00:00',
      '12:00:45',
      '12:00:45',
    ]);
  });

  it('goes round with time still moving forward', async () => {
    expect(await timesAt([74, 75, 120, 750], files, { loop: true })).toEqual([
      '12:00:45',
      '12:01:15',
      '12:02:00',
      '12:12:30',
    ]);
  });

  it('tells a client to come back when the next board is due', async () => {
    const { get } = await simulatorForTest({ replayDir: folderOf(files), shift: true });
    const waitSec = Number(/s-maxage=(\d+)/.exec((await get()).headers.get('cache-control'))[1]);

    expect(waitSec).toBeGreaterThan(30);
    expect(waitSec).toBeLessThanOrEqual(46);
  });

  it('plays a board that was saved late in its own place', async () => {
    const late = { ...files, '3.json': board('08:00:20') };
    expect(await timesAt([20, 45], late)).toEqual(['12:00:20', '12:00:45']);
  });

  it('closes a break between recordings, and gives an empty board its turn', async () => {
    const broken = {
      '1.json': board('08:00:00'),
      '2.json': '[]',
      '3.json': board('08:00:20'),
      '4.json': board('17:00:00'),
    };
    expect(await timesAt([9, 10, 20, 50], broken)).toEqual(['12:00:00', undefined, '12:00:20', '12:00:50']);
  });
});

describe('a recording of several feeds', () => {
  const recording = () =>
    folderOf({
      '2021-03-17T080000.000Z_StopPoint_490A.json.gz': board('08:00:00', { naptanId: '490A', lineId: '1' }),
      '2021-03-17T080010.000Z_StopPoint_490B.json.gz': board('08:00:10', { naptanId: '490B', lineId: '2' }),
      '2021-03-17T080030.000Z_StopPoint_490A.json.gz': '[]',
    });

  it('gives each URL its own files', async () => {
    const { rowsAt } = await simulatorForTest({ replayDir: recording() });
    const next = async (stop) => timeOf(await rowsAt(`/StopPoint/${stop}/Arrivals`));

    expect([await next('490b'), await next('490A'), await next('490B'), await next('490A')]).toEqual([
      '08:00:10',
      '08:00:00',
      '08:00:10',
      undefined,
    ]);
  });

  it('gives any other URL its rows from all of them', async () => {
    const { simulator, rows, rowsAt } = await simulatorForTest({
      replayDir: recording(),
      shift: true,
      speed: 0,
    });
    simulator.advance(10_000);
    expect(await rows()).toHaveLength(2);
    expect(await rowsAt('/Line/1/Arrivals')).toMatchObject([{ naptanId: '490A' }]);
    simulator.advance(20_000);
    expect(await rows()).toMatchObject([{ naptanId: '490B' }]);
  });
});
