import type { Database } from './database.ts';
import { type Diagram, type DiagramArrival, drawUp } from './diagram.ts';
import type { Hour, Outage, PredictionError, Report, Route, Stop, Summary } from './figures.ts';
import arrivalsSql from './sql/arrivals.sql';
import diagramSql from './sql/diagram.sql';
import errorsSql from './sql/errors.sql';
import headwaysSql from './sql/headways.sql';
import historySql from './sql/history.sql';
import hoursSql from './sql/hours.sql';
import messagesSql from './sql/messages.sql';
import outagesSql from './sql/outages.sql';
import routesSql from './sql/routes.sql';
import stopsSql from './sql/stops.sql';
import summarySql from './sql/summary.sql';

const MAX_DIAGRAMS = 12;

/** Runs the SQL files, each of which builds on those before it. Their tables stay in the database. */
export async function buildReport(database: Database): Promise<Report> {
  const gaps = await database.checkFiles();
  await database.query(messagesSql);
  await database.query(historySql);
  await database.query(arrivalsSql);
  const outages = await database.query<Outage>(outagesSql);
  await database.query(headwaysSql);
  const stops = await database.query<Stop>(stopsSql);
  const routes = await database.query<Route>(routesSql);
  const hours = await database.query<Hour>(hoursSql);
  const errors = await database.query<PredictionError>(errorsSql);
  const [summary] = await database.query<Summary>(summarySql);
  return { summary: summary as Summary, routes, stops, hours, errors, outages, gaps };
}

/** Diagrams of the worst routes, from the tables that `buildReport` has left. */
export async function routeDiagrams(database: Database, { routes }: Report): Promise<Diagram[]> {
  const diagrams: Diagram[] = [];
  for (const route of routes.filter(({ headways }) => headways > 0).slice(0, MAX_DIAGRAMS)) {
    const { lineId, direction } = route;
    diagrams.push(drawUp(route, await database.query<DiagramArrival>(diagramSql, { lineId, direction })));
  }
  return diagrams;
}
