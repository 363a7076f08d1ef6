import type { TargetedFocusEvent, TargetedKeyboardEvent } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { MessageRow } from '../../api.ts';
import { bytes } from '../../format.ts';
import { type Column, Table } from '../../parts/table.tsx';
import { time } from '../../time.ts';
import { idOf } from './address.ts';
import { shortKeys, withoutSharedOpening } from './excerpts.ts';
import type { Viewer } from './viewer.ts';

const buttonOf = (row?: MessageRow) => row && document.getElementById(idOf(row));
/** The style sheet's margin keeps the row clear of the panel. */
const reveal = (row?: MessageRow) => buttonOf(row)?.closest('tr')?.scrollIntoView({ block: 'nearest' });

/** Closes the open message, and leaves the focus on its row. */
export function closeMessage(viewer: Viewer): void {
  buttonOf(viewer.selected)?.focus();
  viewer.pauseAt(undefined);
}

/** One stop for Tab. Within it the arrow keys, Home and End choose a message. */
export function MessageList({ rows, viewer }: { rows: MessageRow[]; viewer: Viewer }) {
  const { selected } = viewer;
  const lastSelected = useRef(selected);
  lastSelected.current = selected ?? lastSelected.current;
  const isOpen = (row: MessageRow) => selected !== undefined && idOf(row) === idOf(selected);
  const tabStop = rows.find((row) => row === lastSelected.current) ?? rows[0];
  useEffect(() => void reveal(selected), [selected]);

  const onKeyDown = (event: TargetedKeyboardEvent<HTMLButtonElement>, index: number) => {
    const target = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: rows.length - 1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    buttonOf(rows[target])?.focus({ preventScroll: true });
    viewer.pauseAt(rows[target] ?? rows[index]);
  };
  // Tab opens the message. A press, or a return to the window, only holds the list still.
  const onFocus = (event: TargetedFocusEvent<HTMLButtonElement>, row: MessageRow) => {
    const isByKeyboard = event.relatedTarget && event.currentTarget.matches(':focus-visible');
    viewer.pauseAt(isByKeyboard ? row : viewer.selected);
    if (isByKeyboard) reveal(row);
  };
  const offsetButton = (row: MessageRow, index: number) => (
    <button
      type="button"
      id={idOf(row)}
      aria-label={`Offset ${row.offset} of partition ${row.partition}`}
      aria-pressed={isOpen(row)}
      tabIndex={row === tabStop ? 0 : -1}
      onFocus={(event) => onFocus(event, row)}
      onClick={() => viewer.pauseAt(row)}
      onKeyDown={(event) => onKeyDown(event, index)}
    >
      {row.offset}
    </button>
  );

  const keys = shortKeys(rows.map(({ key }) => key));
  const wholeValues = rows.map(({ value }) => value);
  // What a search found is often just what all its rows share.
  const values = viewer.address.filter.text ? wholeValues : withoutSharedOpening(wholeValues);
  const columns: Column<MessageRow>[] = [
    { title: 'Time', cell: (row) => time(row.timestampMs) },
    { title: 'Partition', cell: (row) => row.partition, style: 'number' },
    { title: 'Offset', cell: offsetButton, style: 'number' },
    {
      title: 'Key',
      cell: ({ key }, at) => (key === null ? <em>null</em> : <code>{keys[at]}</code>),
      style: 'name',
    },
    { title: 'Value', cell: (_, at) => values[at] ?? <em>null</em>, style: 'preview' },
    { title: 'Size', cell: (row) => bytes(row.sizeBytes), style: 'number' },
  ];
  return (
    <Table<MessageRow>
      label="Messages"
      class="messages"
      {...{ rows, columns }}
      keyOf={idOf}
      rowsAtATime={Infinity}
      classOf={(row) => (isOpen(row) ? 'selected' : undefined)}
    />
  );
}
