import { isUtf8 } from 'node:buffer';
import { isRemoval, type Message, parseMessage, REMOVAL } from '@headway/common';
import type { ParquetWriter } from 'hyparquet-writer';
import { jsonHeaders } from '../consume/json-line.ts';
import type { StreamMessage } from '../stream-message.ts';
import { Column } from './column.ts';
import { COLUMNS, FIELDS } from './schema.ts';

/** The start of the year 10000, which no reader's times reach. */
const END_OF_TIME_MS = 253_402_300_800_000;

/** When the message was written, or 1970 if the broker gave no time that a date can hold. */
export function messageTimeMs({ timestamp }: StreamMessage): number {
  return timestamp >= 0 && timestamp < END_OF_TIME_MS ? timestamp : 0;
}

/** Messages on their way into one row group, held column by column. */
export class Rows {
  private count = 0;
  private readonly columns = Object.fromEntries(
    Object.entries(COLUMNS).map(([name, type]) => [name, new Column(name, type)]),
  ) as Record<keyof typeof COLUMNS, Column>;
  private readonly fields = new Map(Object.entries(this.columns).filter(([name]) => name in FIELDS));

  add(message: StreamMessage): void {
    const { columns } = this;
    const { key, headers, value } = message;
    const row = this.count++;
    columns.partition.set(row, message.partition);
    columns.offset.set(row, message.offset);
    columns.messageTime.set(row, messageTimeMs(message));
    columns.key.set(row, key);
    if (headers?.length) columns.headers.set(row, JSON.stringify(jsonHeaders(headers)));

    const text = value && isUtf8(value) ? value.toString() : undefined;
    const record = parseMessage(text);
    if (!record || !this.addFields(row, record, text)) columns.value.set(row, value);
  }

  writeRowGroup(file: ParquetWriter): void {
    const rowCount = this.count;
    if (rowCount === 0) return;
    const columns = Object.values(this.columns).map((column) => column.write(file, rowCount));
    const sizeBytes = columns.reduce(
      (sum, chunk) => sum + (chunk.meta_data?.total_uncompressed_size ?? 0n),
      0n,
    );
    file.row_groups.push({ columns, num_rows: BigInt(rowCount), total_byte_size: sizeBytes });
    file.num_rows += BigInt(rowCount);
  }

  /** False if the columns may not hold all that the text says. */
  private addFields(row: number, record: Message, text: string | undefined): boolean {
    const others: [string, unknown][] = [];
    for (const name in record) {
      const field = record[name];
      const fits = this.fields.get(name)?.set(row, name === 'timing' ? JSON.stringify(field) : field);
      if (!fits) others.push([name, field]);
    }
    if (others.length === 0) return true;

    if (isRemoval(record)) this.columns.operationType.set(row, REMOVAL);
    this.columns.otherFields.set(row, JSON.stringify(Object.fromEntries(others)));
    // Parsing can change a field of which we know nothing: it rounds a long number, for one.
    return JSON.stringify(record) === text;
  }
}
