/// <reference path="./text-files.d.ts" />
export { Database, type Selection } from './database.ts';
export type { Report } from './figures.ts';
export { reportPage } from './page/page.ts';
export { buildReport, routeDiagrams } from './report.ts';
export { reportText } from './terminal.ts';
