import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { number } from '../format.ts';

const ROWS_AT_A_TIME = 200;

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** `name` and `preview` are cut short, and `prose` wraps. */
  style?: 'number' | 'name' | 'preview' | 'prose' | 'action';
}

interface Props<Row> {
  label: string;
  rows: readonly Row[];
  columns: Column<Row>[];
  /** Needed where rows hold controls, so that the focus stays with its row when others come and go. */
  keyOf?(row: Row): string | number;
}

export function Table<Row>({ label, rows, columns, keyOf }: Props<Row>) {
  const [shown, setShown] = useState(ROWS_AT_A_TIME);
  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, style }) => (
              <th key={title} scope="col" class={style}>
                <span>{title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row, index) => (
            <tr key={keyOf?.(row) ?? index}>
              {columns.map(({ title, cell, style }) => (
                <td key={title} class={style}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown + ROWS_AT_A_TIME)}>
          Show more of {number(rows.length)}
        </button>
      )}
    </div>
  );
}
