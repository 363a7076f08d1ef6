import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { time } from '../flags.ts';
import { print } from '../print.ts';

const EXAMPLES = `
A time is UTC unless it names a zone. It may also be an age, such as 2h.

Examples:
  headway report arrivals --html report.html
  headway report arrivals --line 25 --from 2026-03-02T07:00 --to 2026-03-02T10:00`;

interface Flags {
  line?: string;
  from?: number;
  to?: number;
  json?: boolean;
  html?: string;
}

export function addReport(program: Command): void {
  program
    .command('report')
    .description("work out waits, bunching and the predictions' error from an archive")
    .argument('<dir>', 'a folder that `headway archive` wrote')
    .option('--line <id>', 'only this line, stop by stop')
    .option('--from <time>', 'only arrivals from this time on', time)
    .option('--to <time>', 'only arrivals before this time', time)
    .option('--json', 'print every figure as JSON')
    .option('--html <file>', 'also write a page with diagrams')
    .addHelpText('after', EXAMPLES)
    .action(report);
}

async function report(dir: string, { line, from, to, json, html }: Flags, command: Command): Promise<void> {
  if (from !== undefined && to !== undefined && from >= to)
    command.error('error: --from must be before --to');
  const { terminalJson } = await import('@headway/common');
  const { buildReport, Database, reportPage, reportText, routeDiagrams } = await import('@headway/report');

  await Database.use(dir, { line, fromMs: from, toMs: to }, async (database) => {
    const figures = await buildReport(database);
    if (figures.summary.messages === 0) {
      const isNarrowed = [line, from, to].some((flag) => flag !== undefined);
      throw new Error(
        `${dir} holds no predictions ${isNarrowed ? 'that match --line, --from and --to' : "from `headway produce`. The Python script's never say that a bus has gone, so they give no arrivals"}.`,
      );
    }
    if (html) await writeFile(html, reportPage(figures, await routeDiagrams(database, figures)));
    await print(
      json ? `${terminalJson(JSON.stringify(figures))}\n` : reportText(figures, line !== undefined),
    );
    if (html) console.error(`\nOpen ${html} in a browser.`);
  });
}
