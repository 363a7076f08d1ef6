import { availableParallelism, cpus, loadavg, release, totalmem, type } from 'node:os';
import { quantile, type Results } from './rounds.ts';
import type { Cell, Target } from './row.ts';

export function describeMachine(): string {
  return (
    `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ` +
    `${type()} ${release()}, Node ${process.versions.node}, load ${loadavg()[0]?.toFixed(1)} at the start`
  );
}

/** A Markdown table of each figure's median, with its lowest and highest. */
export function tabulate(results: Results): string {
  const figures = [...new Set([...results.values()].flat().flatMap(Object.keys))];
  const lines = [
    ['', ...figures],
    ...[...results.keys()].map((name) => [name, ...figures.map((figure) => spread(results, [name, figure]))]),
  ];
  const widths = ['', ...figures].map((_, column) =>
    Math.max(...lines.map((line) => line[column]?.length ?? 0)),
  );
  return lines
    .toSpliced(
      1,
      0,
      widths.map((width) => '-'.repeat(width)),
    )
    .map((line) => `| ${line.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |`)
    .join('\n');
}

/** Tiny runs get no verdict: they measure little but start-up. */
export function judge(results: Results, { label, of, over, atLeast, atMost }: Target, tiny: boolean): string {
  const median = (cell: Cell) => quantile(samples(results, cell), 0.5);
  const value = median(of) / (over ? median(over) : 1);
  if (Number.isNaN(value)) throw new Error(`Nothing was measured for "${label}".`);
  const unit = over ? 'x' : '';
  const line = `- ${label}: ${rounded(value)}${unit}`;
  if (tiny || (atLeast === undefined && atMost === undefined)) return line;
  const met = value >= (atLeast ?? value) && value <= (atMost ?? value);
  const bound = atLeast === undefined ? `at most ${atMost}` : `at least ${atLeast}`;
  return `${line} (target ${bound}${unit}: ${met ? 'met' : 'MISSED'})`;
}

function samples(results: Results, [contestant, figure]: Cell): number[] {
  return (results.get(contestant) ?? []).flatMap((figures) => figures[figure] ?? []);
}

function spread(results: Results, cell: Cell): string {
  const values = samples(results, cell);
  if (values.length === 0) return '';
  const [low, median, high] = [0, 0.5, 1].map((share) => rounded(quantile(values, share)));
  return low === high ? `${median}` : `${median} (${low}-${high})`;
}

function rounded(value: number): string {
  return value.toLocaleString(
    'en',
    value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );
}
