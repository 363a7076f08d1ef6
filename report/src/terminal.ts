import { terminalText } from '@headway/common';
import { type Report, type Route, type Stop, stopsOf } from './figures.ts';
import {
  caveats,
  count,
  duration,
  heading,
  INFERRED,
  lineName,
  percent,
  scope,
  source,
  stopName,
  TOO_LITTLE,
} from './wording.ts';

const MAX_ROUTES = 20;
const WAIT_HEADS = ['Arrivals', 'Headway', 'Wait', 'Extra wait', 'Bunched'];

/** The report as plain text. With `withStops`, each route's stops are listed too. */
export function reportText(report: Report, withStops: boolean): string {
  const { routes, errors } = report;
  const routeName = (route: Route) => `${lineName(route)} ${heading(route)}`;
  const routeRows = routes.slice(0, MAX_ROUTES).map((route) => [routeName(route), ...waitCells(route)]);
  const stopTables = (withStops ? routes : []).map((route) =>
    table(
      [routeName(route), ...WAIT_HEADS],
      stopsOf(report, route).map((stop) => [stopName(stop), ...waitCells(stop)]),
    ),
  );
  const errorRows = errors.map((error) => [
    `${error.minutesAhead} min ahead`,
    count(error.predictions),
    duration(error.meanErrorSec),
    percent(error.withinMinuteShare),
  ]);

  const paragraphs = [
    [`${scope(report)}.`],
    table(['Route, worst first', ...WAIT_HEADS], routeRows),
    routes.length > MAX_ROUTES
      ? [`--json and --html have the other ${count(routes.length - MAX_ROUTES)}.`]
      : [],
    ...stopTables,
    table(['Predicted', 'Predictions', 'Mean error', 'Within a minute'], errorRows),
    caveats(report),
    [INFERRED, source(report.summary)],
  ];
  return `${paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function waitCells({
  arrivals,
  meanHeadwaySec,
  waitSec,
  extraWaitSec,
  bunchedShare,
}: Route | Stop): string[] {
  if (waitSec === null) return [count(arrivals), TOO_LITTLE];
  return [count(arrivals), ...[meanHeadwaySec, waitSec, extraWaitSec].map(duration), percent(bunchedShare)];
}

/** The first column is names, and the others are figures. */
function table(heads: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const lines = [heads, ...rows].map((cells) => cells.map(terminalText));
  const widths = heads.map((_, column) => Math.max(...lines.map((cells) => cells[column]?.length ?? 0)));
  return lines.map((cells) =>
    cells
      .map((cell, column) =>
        column === 0 ? cell.padEnd(Number(widths[0])) : cell.padStart(Number(widths[column])),
      )
      .join('  '),
  );
}
