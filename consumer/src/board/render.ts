import { terminalText } from '@headway/common';
import type { Departure, Stop } from './departures.ts';

const MAX_WIDTH = 72;
const MAX_ROUTE_WIDTH = 18;
const WAIT_WIDTH = 8;
/** A heading of two lines, a blank one, and room for three departures. */
const LINES_PER_STOP = 6;
const STALE_AFTER_MS = 180_000;

const COUNT_HINT = 'TfL sends about one bus per stop, unless the producer sets TFL_COUNT.';
const CREDIT =
  'Powered by TfL Open Data. Contains OS data © Crown copyright and database rights 2016 ' +
  'and Geomni UK Map data © and database rights [2019].';

export interface BoardView {
  stops: Stop[];
  query?: string;
  nowMs: number;
  updatedMs?: number;
}

/** A terminal's size. Without one, nothing is left out. */
export interface Screen {
  columns: number;
  rows: number;
}

export type Style = (format: 'bold' | 'dim' | 'yellow', text: string) => string;

export function renderBoard(
  view: BoardView,
  screen?: Screen,
  style: Style = (_format, text) => text,
): string[] {
  const width = Math.min(screen?.columns ?? MAX_WIDTH, MAX_WIDTH);
  const footer = [
    ...wrap(describeAge(view), width),
    ...[COUNT_HINT, CREDIT].flatMap((note) => wrap(note, width)).map((line) => style('dim', line)),
  ];
  if (view.stops.length === 0) return [...wrap(describeNothing(view), width), '', ...footer];

  const room = screen ? screen.rows - footer.length : Number.POSITIVE_INFINITY;
  const shown = view.stops.slice(0, Math.max(1, Math.floor((room - 1) / LINES_PER_STOP)));
  const hiddenCount = view.stops.length - shown.length;
  const more =
    hiddenCount > 0 ? [clip(`Stops not shown: ${hiddenCount}. Give more of the name, or an id.`, width)] : [];
  const departuresPerStop = Math.max(1, Math.floor((room - more.length) / shown.length) - 3);
  const sections = shown.flatMap((stop) => [
    style('bold', clip(stop.letter ? `${stop.name} (Stop ${stop.letter})` : stop.name, width)),
    style('dim', clip(stop.towards ? `${stop.id}, towards ${stop.towards}` : stop.id, width)),
    ...departureLines(stop.departures.slice(0, departuresPerStop), view.nowMs, width).map((line) =>
      style('yellow', line),
    ),
    '',
  ]);
  return [...sections, ...more, ...footer].slice(0, screen?.rows);
}

function departureLines(departures: Departure[], nowMs: number, width: number): string[] {
  const routeWidth = departures.reduce((widest, { route }) => Math.max(widest, route.length), 4);
  const column = (text: string, size: number) => clip(text, size).padEnd(size);
  return departures.map(({ route, destination, arrivalMs }) => {
    const minutes = Math.floor((arrivalMs - nowMs) / 60_000);
    const place = `${column(route, Math.min(routeWidth, MAX_ROUTE_WIDTH))}  ${destination}`;
    return column(place, width - WAIT_WIDTH) + (minutes < 1 ? 'due' : `${minutes} min`).padStart(WAIT_WIDTH);
  });
}

function describeNothing({ query, updatedMs }: BoardView): string {
  if (updatedMs === undefined) return 'The stream holds no arrivals yet. Is the producer running?';
  return query === undefined
    ? 'No departures are expected.'
    : `No departures at a stop that matches "${terminalText(query)}".`;
}

function describeAge({ nowMs, updatedMs }: BoardView): string {
  if (updatedMs === undefined) return 'No data.';
  const ageMs = nowMs - updatedMs;
  const age = `Data is ${duration(ageMs)} old.`;
  return ageMs > STALE_AFTER_MS ? `${age} Is the producer running?` : age;
}

function duration(durationMs: number): string {
  const seconds = Math.floor(durationMs / 1000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}

function clip(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, Math.max(0, width - 1))}…` : text;
}

function wrap(text: string, width: number): string[] {
  const lines = text.match(new RegExp(`\\S.{0,${Math.max(0, width - 1)}}(?=\\s|$)|\\S+`, 'g')) ?? [];
  return lines.map((line) => clip(line.trimEnd(), width));
}
