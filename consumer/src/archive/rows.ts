import { isUtf8 } from 'node:buffer';
import { instantMs, isRemoval, type Message, parseMessage, REMOVAL } from '@headway/common';
import type { ColumnSource } from 'hyparquet-writer';
import { jsonHeaders } from '../consume/json-line.ts';
import type { StreamMessage } from '../stream-message.ts';
import { type Cells, COLUMNS, columnData, FIELDS, type FieldKind } from './columns.ts';

/** The start of the year 10000, which no reader's times reach. */
const END_OF_TIME_MS = 253_402_300_800_000;

/** When the message was written, or 1970 if the broker gave no time that a date can hold. */
export function messageTimeMs({ timestamp }: StreamMessage): number {
  return timestamp >= 0 && timestamp < END_OF_TIME_MS ? timestamp : 0;
}

/** Messages on their way into one row group, held column by column. */
export class Rows {
  count = 0;
  private readonly cells = Object.fromEntries(
    Object.keys(COLUMNS).map((name) => [name, [] as unknown[]]),
  ) as Cells;
  private readonly fields = new Map(
    Object.entries(FIELDS).map(([name, kind]) => [name, { kind, cells: this.cells[name as keyof Cells] }]),
  );
  /** A board's rows share a few thousand times between them. */
  private readonly knownTimes = new Map<string, bigint | undefined>();

  add(message: StreamMessage): void {
    const { cells } = this;
    const { value } = message;
    const row = this.count++;
    cells.partition[row] = message.partition;
    cells.offset[row] = BigInt(message.offset);
    cells.messageTime[row] = BigInt(messageTimeMs(message)) * 1000n;
    cells.key[row] = message.key;
    if (message.headers?.length) cells.headers[row] = JSON.stringify(jsonHeaders(message.headers));

    const text = value && isUtf8(value) ? value.toString() : undefined;
    const record = parseMessage(text);
    if (!record) {
      cells.value[row] = value;
      return;
    }
    const others = this.addFields(record, row);
    if (isRemoval(record)) cells.operationType[row] = REMOVAL;
    if (others.length === 0) return;
    cells.otherFields[row] = JSON.stringify(Object.fromEntries(others));
    // Parsing can change a field of which we know nothing: it rounds a long number, for one.
    if (JSON.stringify(record) !== text) cells.value[row] = value;
  }

  columnData(): ColumnSource[] {
    return columnData(this.cells, this.count);
  }

  /** Gives back the fields that have no column, or do not fit theirs. */
  private addFields(record: Message, row: number): [string, unknown][] {
    const others: [string, unknown][] = [];
    for (const name in record) {
      const column = this.fields.get(name);
      const cell = column && this.cellOf(column.kind, record[name]);
      if (column && cell !== undefined) column.cells[row] = cell;
      else others.push([name, record[name]]);
    }
    return others;
  }

  private cellOf(kind: FieldKind, field: unknown): unknown {
    if (kind === 'json') return JSON.stringify(field);
    if (kind === 'integer') return typeof field === 'number' && field === (field | 0) ? field : undefined;
    if (typeof field !== 'string') return undefined;
    if (kind === 'text') return field;
    let micros = this.knownTimes.get(field);
    if (micros === undefined) {
      micros = instantMicros(field);
      this.knownTimes.set(field, micros);
    }
    return micros;
  }
}

function instantMicros(text: string): bigint | undefined {
  const epochMs = instantMs(text);
  if (epochMs === undefined) return undefined;
  const finerDigits = /\.\d{3}(\d{1,3})/.exec(text)?.[1] ?? '';
  return BigInt(epochMs) * 1000n + BigInt(finerDigits.padEnd(3, '0'));
}
