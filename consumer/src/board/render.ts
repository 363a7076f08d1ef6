import { TFL_CREDIT, terminalText } from '@headway/common';
import { duration, STALE_AFTER_MS } from '../data-age.ts';
import type { Call, Stop } from './stops.ts';
import type { BoardView } from './view.ts';

const MAX_WIDTH = 72;
const MAX_LINE_WIDTH = 18;
const WAIT_WIDTH = 8;
/** A heading of two lines, a blank one, and room for three departures. */
const LINES_PER_STOP = 6;

const COUNT_HINT = 'The feed has about one bus per stop, unless the producer sets TFL_COUNT.';
const SIMULATED = 'Simulated data: these stops and buses are invented.';

/** A terminal's size. Without one, nothing is left out. */
export interface Screen {
  columns: number;
  rows: number;
}

export type Style = (format: 'bold' | 'dim' | 'yellow', text: string) => string;

interface Layout {
  width: number;
  nowMs: number;
  style: Style;
}

/** The calls under one heading. A bus stop's have none. */
type Group = [heading: string, calls: Call[]];

export function renderBoard(
  view: BoardView,
  screen?: Screen,
  style: Style = (_format, text) => text,
): string[] {
  const width = Math.min(screen?.columns ?? MAX_WIDTH, MAX_WIDTH);
  const footer = [
    ...wrap(describeAge(view), width),
    ...notes(view)
      .flatMap((note) => wrap(note, width))
      .map((line) => style('dim', line)),
  ];
  if (view.stops.length === 0)
    return [...describeNothing(view).flatMap((line) => wrap(line, width)), '', ...footer];

  const room = screen ? screen.rows - footer.length : Number.POSITIVE_INFINITY;
  const shown = view.stops.slice(0, Math.max(1, Math.floor((room - 1) / LINES_PER_STOP)));
  const hiddenCount = view.stops.length - shown.length;
  const more =
    hiddenCount > 0 ? [clip(`Stops not shown: ${hiddenCount}. Give more of the name, or an id.`, width)] : [];
  const roomForCalls = Math.max(1, Math.floor((room - more.length) / shown.length) - 3);
  const sections = shown.flatMap((stop) => [
    style('bold', clip(stop.letter ? `${stop.name} (Stop ${stop.letter})` : stop.name, width)),
    style('dim', clip(stop.towards ? `${stop.id}, towards ${stop.towards}` : stop.id, width)),
    ...groupLines(groupsOf(stop), roomForCalls, { width, nowMs: view.nowMs, style }),
    '',
  ]);
  return [...sections, ...more, ...footer].slice(0, screen?.rows);
}

/** As on a station's own board: by platform, and then the trains that have none yet. */
function groupsOf({ departures, endingHere }: Stop): Group[] {
  const byPlatform = new Map<string, Call[]>();
  for (const call of departures) {
    const heading = platformHeading(call.platforms);
    if (!byPlatform.get(heading)?.push(call)) byPlatform.set(heading, [call]);
  }
  const unplaced = byPlatform.get('') ?? [];
  byPlatform.delete('');
  const groups: Group[] = [
    ...[...byPlatform].sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true })),
    [byPlatform.size > 0 ? 'Platform not yet known' : '', unplaced],
    ['Arrivals only', endingHere.map((call) => ({ ...call, destination: 'Ends here' }))],
  ];
  return groups.filter(([, calls]) => calls.length > 0);
}

/** "Eastbound - Platform 1 or 2", where only the numbers differ. */
function platformHeading([first = '', ...others]: string[]): string {
  const shared = first.replace(/\S+$/, '');
  return [first, ...others.map((name) => (name.startsWith(shared) ? name.slice(shared.length) : name))].join(
    ' or ',
  );
}

/** Each group gets an equal share of the room, so that one busy platform does not hide the others. */
function groupLines(groups: Group[], room: number, layout: Layout): string[] {
  const headingCount = groups.filter(([heading]) => heading).length;
  const callsEach = Math.max(1, Math.floor((room - headingCount) / groups.length));
  const widestLine = groups
    .flatMap(([, calls]) => calls)
    .reduce((widest, { line }) => Math.max(widest, line.length), 4);
  const lineWidth = Math.min(widestLine, MAX_LINE_WIDTH);
  return groups
    .flatMap(([heading, calls]) => [
      ...(heading ? [clip(heading, layout.width)] : []),
      ...calls.slice(0, callsEach).map((call) => callLine(call, lineWidth, layout)),
    ])
    .slice(0, Math.max(room, 2));
}

function callLine(
  { line, destination, dueMs }: Call,
  lineWidth: number,
  { width, nowMs, style }: Layout,
): string {
  const column = (text: string, size: number) => clip(text, size).padEnd(size);
  const minutes = Math.floor((dueMs - nowMs) / 60_000);
  const wait = minutes < 1 ? 'due' : `${minutes} min`;
  return style(
    'yellow',
    column(`${column(line, lineWidth)}  ${destination}`, width - WAIT_WIDTH) + wait.padStart(WAIT_WIDTH),
  );
}

function describeNothing({ miss, updatedMs }: BoardView): string[] {
  if (updatedMs === undefined) return ['The stream holds no arrivals yet. Is the producer running?'];
  if (!miss) return ['No departures are expected.'];
  const nothing = `No departures at a stop that matches "${terminalText(miss.query)}".`;
  if (miss.isUnusableId)
    return [nothing, "Predictions carry no hub id, group id or code from a stop's sign. Give its name."];
  return miss.suggestions.length > 0 ? [nothing, 'The nearest names are:', ...miss.suggestions] : [nothing];
}

function notes({ updatedMs, isLimitedByCount, isSimulated }: BoardView): string[] {
  if (updatedMs === undefined) return [];
  return [...(isLimitedByCount ? [COUNT_HINT] : []), isSimulated ? SIMULATED : TFL_CREDIT];
}

function describeAge({ nowMs, updatedMs }: BoardView): string {
  if (updatedMs === undefined) return 'No data.';
  const ageMs = nowMs - updatedMs;
  const age = `Data is ${duration(ageMs)} old.`;
  return ageMs > STALE_AFTER_MS ? `${age} Is the producer running?` : age;
}

function clip(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, Math.max(0, width - 1))}…` : text;
}

function wrap(text: string, width: number): string[] {
  const lines = text.match(new RegExp(`\\S.{0,${Math.max(0, width - 1)}}(?=\\s|$)|\\S+`, 'g')) ?? [];
  return lines.map((line) => clip(line.trimEnd(), width));
}
