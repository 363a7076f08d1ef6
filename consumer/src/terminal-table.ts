import { terminalText } from '@headway/common';

export type Cell = string | number;

/** Rows as lines with their columns lined up. A column that holds a number is aligned to the right. */
export function terminalTable(rows: Cell[][]): string[] {
  const columns = (rows[0] ?? []).map((_, column) => {
    const texts = rows.map((row) => terminalText(String(row[column] ?? '')));
    const width = texts.reduce((widest, { length }) => Math.max(widest, length), 0);
    const holdsNumbers = rows.some((row) => typeof row[column] === 'number');
    return texts.map((text) => (holdsNumbers ? text.padStart(width) : text.padEnd(width)));
  });
  return rows.map((_, row) =>
    columns
      .map((texts) => texts[row])
      .join('  ')
      .trimEnd(),
  );
}
