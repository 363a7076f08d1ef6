import type { TargetedKeyboardEvent } from 'preact';
import type { MessageRow } from '../../api.ts';
import { bytes, time } from '../../format.ts';
import { withoutSharedOpenings } from './value-text.ts';

interface Props {
  rows: MessageRow[];
  selected?: MessageRow;
  onSelect(row?: MessageRow): void;
}

const idOf = (row?: MessageRow) => row && `${row.partition}/${row.offset}`;

/** One stop for Tab. Within it the arrow keys, Home and End choose a message, and Escape closes it. */
export function MessageList({ rows, selected, onSelect }: Props) {
  const current = rows.findIndex((row) => idOf(row) === idOf(selected));
  const previews = withoutSharedOpenings(rows.map(({ value }) => value));

  const onKeyDown = (event: TargetedKeyboardEvent<HTMLButtonElement>, index: number) => {
    if (event.key === 'Escape') onSelect(undefined);
    const target = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: rows.length - 1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    event.currentTarget.closest('tbody')?.querySelectorAll('button')[target]?.focus();
  };

  return (
    <div class="table">
      <table class="messages" aria-label="Messages">
        <thead>
          <tr>
            <th scope="col">Time</th>
            <th scope="col" class="number">
              Partition
            </th>
            <th scope="col" class="number">
              Offset
            </th>
            <th scope="col">Key</th>
            <th scope="col">Value</th>
            <th scope="col" class="number">
              Size
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={idOf(row)} class={index === current ? 'selected' : undefined}>
              <td>{time(row.timestampMs)}</td>
              <td class="number">{row.partition}</td>
              <td class="number">
                <button
                  type="button"
                  aria-label={`Offset ${row.offset} of partition ${row.partition}`}
                  aria-pressed={index === current}
                  tabIndex={index === Math.max(current, 0) ? 0 : -1}
                  // Choosing pauses the list, which must hold still from the press, and under the keyboard.
                  onFocus={() => onSelect(row)}
                  onClick={() => onSelect(row)}
                  onKeyDown={(event) => onKeyDown(event, index)}
                >
                  {row.offset}
                </button>
              </td>
              <td class="name">{row.key === null ? <em>null</em> : <code>{row.key}</code>}</td>
              <td class="preview">{previews[index] ?? <em>null</em>}</td>
              <td class="number">{bytes(row.sizeBytes)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
