import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { number } from '../format.ts';

const MIN_COLUMNS_WIDTH_PX = 480;

export interface Column<Row> {
  title: string;
  cell(row: Row, index: number): ComponentChildren;
  /** `preview` is cut short. `name` and `prose` wrap, at a narrow and a wide measure. */
  style?: 'number' | 'name' | 'preview' | 'prose' | 'action';
}

interface Props<Row> {
  label: string;
  class?: string;
  rows: readonly Row[];
  columns: Column<Row>[];
  rowsAtATime?: number;
  /** Needed where rows hold controls, so that the focus stays with its row when others come and go. */
  keyOf?(row: Row): string | number;
  classOf?(row: Row): string | undefined;
}

/** Wraps the rows of a table whose columns do not fit, so that nothing lies off to the side. */
function useWrappedRows() {
  const box = useRef<HTMLDivElement>(null);
  const neededPx = useRef(MIN_COLUMNS_WIDTH_PX);
  const fit = () => {
    if (!box.current) return;
    const { scrollWidth, clientWidth, dataset } = box.current;
    if (dataset.rows !== 'wrapped' && scrollWidth > clientWidth + 1)
      neededPx.current = Math.max(neededPx.current, scrollWidth);
    dataset.rows = clientWidth < neededPx.current ? 'wrapped' : 'columns';
  };
  useLayoutEffect(fit);
  useLayoutEffect(() => {
    addEventListener('resize', fit);
    return () => removeEventListener('resize', fit);
  }, []);
  return box;
}

export function Table<Row>({ rows, columns, rowsAtATime = 200, ...props }: Props<Row>) {
  const [shown, setShown] = useState(rowsAtATime);
  const box = useWrappedRows();
  return (
    <div class="table" ref={box}>
      <table aria-label={props.label} class={props.class}>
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
            <tr key={props.keyOf?.(row) ?? index} class={props.classOf?.(row)}>
              {columns.map(({ title, cell, style }) => (
                <td key={title} class={style} data-title={title}>
                  {style === 'name' ? <span>{cell(row, index)}</span> : cell(row, index)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown + rowsAtATime)}>
          Show more of {number(rows.length)}
        </button>
      )}
    </div>
  );
}
