import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { instantMs } from '@headway/common';
import { type Row, replayFiles } from '@headway/simulator';
import { SAMPLES_DIR } from '../peers.ts';

const BOARD_INTERVAL_MS = 30_000;
/** A longer silence in the bus file separates two recordings. */
const RECORDING_GAP_MS = 600_000;

const seriesPath = (name: string) => join(SAMPLES_DIR, 'series', name);

export function busStopBoards(): Row[][] {
  const dir = seriesPath('bus-stop');
  return replayFiles(dir).map((name) => JSON.parse(readFileSync(join(dir, name), 'utf8')));
}

/** The file's author dropped repeated ids, which left one row of a middle poll. That is no board. */
export function tubeBoards(): Row[][] {
  const rows = readCsv('tube_victoria_polls_2025-11-27.csv').map(({ api_fetch_time: _, ...columns }) => {
    const entries = Object.entries(columns);
    const timing = entries.filter(([name]) => name.startsWith('timing.'));
    return {
      ...Object.fromEntries(entries.filter((entry) => !timing.includes(entry))),
      operationType: Number(columns.operationType),
      timeToStation: Number(columns.timeToStation),
      timing: Object.fromEntries(timing.map(([name, value]) => [name.replace('timing.', ''), value])),
    } as Row;
  });
  return [...new Set(rows.map((row) => row.timestamp))]
    .map((timestamp) => rows.filter((row) => row.timestamp === timestamp))
    .filter((board) => board.length > 1);
}

/**
 * The file has six columns, and one response per stop. From its last and longest recording this makes
 * a board every 30 s out of each stop's latest response, with an `id` that never collides.
 */
export function busRouteBoards(): Row[][] {
  const responses = readCsv('bus_lines-18-25_polls_2021-03-17.csv')
    .map((columns) => ({ columns, atMs: instantMs(columns.datetime) ?? 0 }))
    .sort((a, b) => a.atMs - b.atMs);
  const start = responses.findLastIndex(
    ({ atMs }, index) => atMs - (responses[index - 1]?.atMs ?? 0) > RECORDING_GAP_MS,
  );
  const stops = new Map<string | undefined, { atMs: number; rows: Map<unknown, Row> }>();
  const boards = new Map<number, Row[]>();
  for (const { columns, atMs } of responses.slice(start)) {
    const known = stops.get(columns.stop);
    const rows = known?.atMs === atMs ? known.rows : new Map<unknown, Row>();
    stops.set(columns.stop, { atMs, rows: rows.set(columns.bus, busRow(columns, atMs)) });
    boards.set(
      Math.floor(atMs / BOARD_INTERVAL_MS),
      [...stops.values()].flatMap((stop) => [...stop.rows.values()]),
    );
  }
  return [...boards.values()];
}

function busRow({ line, direction, stop, bus, estimateArrive }: Record<string, string>, atMs: number): Row {
  const arrivalMs = (Math.floor(atMs / 1000) + Number(estimateArrive)) * 1000;
  return {
    id: `${bus}-${stop}`,
    vehicleId: bus,
    naptanId: stop,
    lineId: line,
    direction,
    timestamp: new Date(atMs).toISOString(),
    timeToStation: Number(estimateArrive),
    expectedArrival: new Date(arrivalMs).toISOString(),
    timeToLive: new Date(arrivalMs + 30_000).toISOString(),
  };
}

/** Enough for these two files, whose quoted cells hold commas but no quotes or line breaks. */
function readCsv(name: string): Record<string, string>[] {
  const [header = [], ...lines] = readFileSync(seriesPath(name), 'utf8')
    .trim()
    .split(/\r?\n/)
    .map((line) =>
      [...`${line},`.matchAll(/(?:"([^"]*)"|([^,]*)),/g)].map((cell) => cell[1] ?? cell[2] ?? ''),
    );
  return lines.map((cells) =>
    Object.fromEntries(header.map((column, index) => [column, cells[index] ?? ''])),
  );
}
