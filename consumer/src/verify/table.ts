import { terminalText } from '@headway/common';
import type { ScenarioReport } from './run-scenario.ts';
import { NOT_RUN, type Report } from './verify.ts';

const HEADINGS = ['SCENARIO', 'VIA', 'RESULT', 'SENT', 'AGAIN', 'COPIES', 'CLAIM'];
const LEGEND = [
  'AGAIN: uncommitted messages that were delivered again. COPIES: extra copies left by retried sends.',
  'At-least-once delivery allows both.',
];

/** The report for a person: a row for each scenario, then each finding with the steps that led to it. */
export function reportTable({ ok, scenarios }: Report): string {
  const rows = [HEADINGS, ...scenarios.map(cells)];
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const table = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  '));
  const passed = `${scenarios.filter((scenario) => scenario.ok).length} of ${scenarios.length} scenarios passed.`;
  const lines = [
    ...table,
    '',
    ...LEGEND,
    ...scenarios.flatMap(details),
    '',
    ok ? passed : `FAILED: ${passed}`,
  ];
  return lines.map((line) => terminalText(line).trimEnd()).join('\n');
}

function cells(report: ScenarioReport): string[] {
  const { sends, uncommittedRedeliveries, duplicates } = report.counts;
  const figures = [sends.acknowledged, uncommittedRedeliveries, duplicates].map(String);
  return [report.name, report.via, result(report), ...figures, report.claim];
}

function result({ ok, findings, error }: ScenarioReport): string {
  if (ok) return 'ok';
  if (findings.length > 0) return 'FAILED';
  return error === NOT_RUN ? 'not run' : 'ERROR';
}

function details({ name, via, findings, error }: ScenarioReport): string[] {
  const heading = `${name} over ${via}:`;
  return [
    ...(error === undefined || error === NOT_RUN ? [] : ['', `${heading} ${error}`]),
    ...findings.flatMap(({ kind, summary, steps }) => [
      '',
      `${heading} ${kind} in ${summary}`,
      ...steps.map((step) => `  - ${step}`),
    ]),
  ];
}
