import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { arrival } from '../../testing/arrival.ts';
import { Departures, findStops } from '../src/board/departures.ts';
import { renderBoard } from '../src/board/render.ts';

const nowMs = Date.parse('2026-03-01T12:00:00Z');
const bus = (key, minutes, fields = {}) =>
  arrival(key, nowMs + minutes * 60_000, { timestamp: '2026-03-01T11:59:48Z', ...fields });

function folded(...values) {
  const departures = new Departures();
  departures.add(
    values.map((value, offset) => ({ partition: 0, offset, value: Buffer.from(JSON.stringify(value)) })),
  );
  return departures;
}

function draw(departures, { screen = undefined, atMs = nowMs } = {}) {
  departures.dropExpired(atMs);
  return renderBoard({ stops: departures.stops(), nowMs: atMs, updatedMs: departures.updatedMs }, screen);
}

const rowsOf = (lines) =>
  lines.filter((line) => /(due|\d min)$/.test(line)).map((line) => line.split(/ {2,}/));

describe('the board', () => {
  it('lists route, destination and minutes, soonest first, as the latest messages have them', () => {
    const departures = folded(
      bus('a', 9),
      bus('b', 4.9, { lineName: 'N8', destinationName: 'Hainault' }),
      bus('gone', 2),
      bus('a', 0.5),
      bus('gone', 2, { operationType: 2 }),
      'not an arrival',
    );
    expect(rowsOf(draw(departures))).toEqual([
      ['25', 'Ilford', 'due'],
      ['N8', 'Hainault', '4 min'],
    ]);
  });

  it('counts down with no new message, drops what has passed, and says how old its data is', () => {
    const departures = folded(bus('a', 2), bus('b', 12));
    expect(draw(departures)).toContain('Data is 12 s old.');
    const later = draw(departures, { atMs: nowMs + 300_000 });
    expect(rowsOf(later)).toEqual([['25', 'Ilford', '7 min']]);
    expect(later).toContain('Data is 5 min old. Is the producer running?');
  });

  it('takes the time of a removal as news, and forgets an absurd timestamp', () => {
    const removal = bus('a', 2, { operationType: 2, removedAt: '2026-03-01T11:59:59Z' });
    expect(folded(bus('b', 2, { timestamp: '2999-01-01T00:00:00Z' }), removal).updatedMs).toBe(nowMs - 1000);
  });

  it('credits TfL and mentions TFL_COUNT, even when it is empty', () => {
    expect(draw(folded()).join(' ')).toMatch(
      /no arrivals yet.*TFL_COUNT.*Powered by TfL Open Data.*OS data.*Geomni/,
    );
  });

  it('lets no control character through, and leaves out the word "null"', () => {
    const fields = {
      stationName: 'Bow\x1b]0;title\x07 Church',
      destinationName: 'Il\x1b[2Jford\r\n\u202e',
      platformName: 'null',
    };
    const lines = draw(folded(bus('a', 3, fields)));
    expect(lines[0]).toBe('Bow Church');
    expect(rowsOf(lines)).toEqual([['25', 'Ilford', '3 min']]);
  });

  it.each([
    [79, 23],
    [40, 20],
    [200, 60],
    [20, 5],
  ])('fits a terminal of %i by %i', (columns, rows) => {
    const buses = Array.from({ length: 400 }, (_, n) =>
      bus(`${n}`, n / 10, { naptanId: `S${n % 20}`, destinationName: 'Far '.repeat(30) }),
    );
    const lines = draw(folded(...buses), { screen: { columns, rows } });
    expect(lines.length).toBeLessThanOrEqual(rows);
    expect(lines.filter((line) => line.length > columns)).toEqual([]);
    expect(rowsOf(lines)).not.toEqual([]);
  });
});

describe('a stop is found', () => {
  const stops = folded(
    bus('a', 1, { naptanId: '490001A', stationName: "St. Paul's Station" }),
    bus('b', 1, { naptanId: '490001B', stationName: "St. Paul's Station" }),
    bus('c', 2, { naptanId: '490001B', stationName: "St. Paul's Station" }),
    bus('d', 1, { naptanId: '490002', stationName: 'Bank' }),
  ).stops();

  it.each([
    ['by its id', '490001a', ['490001A']],
    ['by part of its name, busiest first', 'st pauls', ['490001B', '490001A']],
    ['never by a pattern', '.*', []],
  ])('%s', (_name, query, ids) => {
    expect(findStops(stops, query).map(({ id }) => id)).toEqual(ids);
  });
});

it.skipIf(!process.env.TFL_SAMPLES_DIR)(
  "shows every row of one of TfL's real responses (needs TFL_SAMPLES_DIR)",
  () => {
    const rows = JSON.parse(
      readFileSync(`${process.env.TFL_SAMPLES_DIR}/series/bus-stop/poll_010.json`, 'utf8'),
    );
    const departures = folded(...rows.map((row, index) => ({ ...row, predictionKey: `${index}` })));
    const lines = draw(departures, { atMs: departures.updatedMs });
    expect(lines[0]).toBe(`${rows[0].stationName} (Stop ${rows[0].platformName})`);
    expect(rowsOf(lines)).toHaveLength(rows.length);
  },
);
