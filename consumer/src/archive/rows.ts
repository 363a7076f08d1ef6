import { isUtf8 } from 'node:buffer';
import { isRemoval, parseMessage, REMOVAL } from '@headway/common';
import type { ParquetWriter } from 'hyparquet-writer';
import { jsonHeaders } from '../consume/json-line.ts';
import type { StreamMessage } from '../stream-message.ts';
import { Column, DictionaryColumn } from './column.ts';
import { CONTENT, FIELDS, forColumns, PLACE, TIME_FIELDS } from './schema.ts';
import { copyUsualFields, type Field } from './usual-fields.ts';

/** The start of the year 10000, which no reader's times reach. */
const END_OF_TIME_MS = 253_402_300_800_000;
const FINER_THAN_MICROSECONDS = /\.\d{7}/;

/** When the message was written, or 1970 if the broker gave no time that a date can hold. */
export function messageTimeMs({ timestamp }: StreamMessage): number {
  return timestamp >= 0 && timestamp < END_OF_TIME_MS ? timestamp : 0;
}

/** Messages on their way into one row group, held column by column. */
export class Rows {
  private count = 0;
  private readonly place = forColumns(PLACE, (element) => new Column(element));
  private readonly content = forColumns(
    CONTENT,
    (element, type) => new DictionaryColumn(element, type.convert),
  );
  private readonly fields: Field[] = Object.entries(FIELDS).map(([name, { json }]) => ({
    name,
    json,
    label: Buffer.from(`"${name}":`),
    column: this.content[name as keyof typeof FIELDS],
  }));

  add(message: StreamMessage): void {
    const { place, content } = this;
    const { key, headers, value } = message;
    const row = this.count++;
    place.partition.cells[row] = message.partition;
    place.offset.cells[row] = message.offset;
    place.messageTime.cells[row] = messageTimeMs(message);
    if (key) content.key.set(row, key);
    if (headers?.length) content.headers.set(row, Buffer.from(JSON.stringify(jsonHeaders(headers))));
    if (value && !this.addValue(row, value)) content.value.set(row, value);
  }

  writeRowGroup(file: ParquetWriter): void {
    if (this.count === 0) return;
    const columns = Object.values({ ...this.place, ...this.content }).map((column) =>
      column.write(file, this.count),
    );
    const sizeBytes = columns.reduce(
      (sum, chunk) => sum + (chunk.meta_data?.total_uncompressed_size ?? 0n),
      0n,
    );
    file.row_groups.push({ columns, num_rows: BigInt(this.count), total_byte_size: sizeBytes });
    file.num_rows += BigInt(this.count);
  }

  /** False if the columns may not hold all that the value says. */
  private addValue(row: number, value: Buffer): boolean {
    const { fields, content } = this;
    if (!isUtf8(value)) return false;
    if (copyUsualFields(value, fields, row) && content.predictionKey.cells[row] !== undefined) {
      this.addOtherFields(row, []);
      return true;
    }
    for (const { column } of fields) column.cells[row] = undefined;

    const text = value.toString();
    const record = parseMessage(text);
    if (!record) return false;
    const others = Object.entries(record).filter(([name, field]) => !this.addField(row, name, field));
    if (isRemoval(record)) content.operationType.set(row, Buffer.from(String(REMOVAL)));
    this.addOtherFields(row, others);
    // Parsing can lose something: it rounds a long number, and drops the first of two fields with one name.
    return JSON.stringify(record) === text;
  }

  /** Keeps these, and each time that its column has cut short: TfL's `timestamp` can have seven decimals. */
  private addOtherFields(row: number, others: [name: string, field: unknown][]): void {
    for (const name of TIME_FIELDS) {
      const text = this.content[name].textAt(row);
      if (FINER_THAN_MICROSECONDS.test(text)) others.push([name, text]);
    }
    if (others.length > 0)
      this.content.otherFields.set(row, Buffer.from(JSON.stringify(Object.fromEntries(others))));
  }

  /** False if the field has no column, or does not fit it. */
  private addField(row: number, name: string, field: unknown): boolean {
    const { json, column } = this.fields.find((each) => each.name === name) ?? {};
    if (!column || typeof field !== json) return false;
    const text = typeof field === 'string' ? field : JSON.stringify(field);
    // JSON can hold half of a character, but UTF-8 cannot.
    return !/\p{Surrogate}/u.test(text) && column.set(row, Buffer.from(text));
  }
}
