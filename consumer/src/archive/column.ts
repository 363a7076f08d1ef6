import type { ParquetWriter, SchemaElement } from 'hyparquet-writer';
import { writeDataPageV2 } from 'hyparquet-writer/src/datapage.js';
import { writeDictionaryPage } from 'hyparquet-writer/src/dictionary.js';

type ColumnChunk = ParquetWriter['row_groups'][number]['columns'][number];

export interface ColumnType {
  element: Omit<SchemaElement, 'name'>;
  /** A field as it is stored, or undefined if the column cannot hold it. */
  convert(field: unknown): unknown;
}

/**
 * One column of a row group. A board repeats most values, so each is converted and kept once, in a dictionary,
 * and a row has only its index. Left to the library, finding the repeats afterwards doubles the archive's cost.
 */
export class Column {
  private readonly dictionary: unknown[] = [];
  private readonly known = new Map<unknown, number>();
  private readonly indexes: number[] = [];
  private readonly last: { field: unknown; index: number } = { field: Number.NaN, index: 0 };

  constructor(
    private readonly element: SchemaElement,
    private readonly convert: ColumnType['convert'],
  ) {}

  /** False if the field does not fit. A row that is never set is null. */
  set(row: number, field: unknown): boolean {
    const { last } = this;
    if (field !== last.field) {
      const index = this.known.get(field) ?? this.learn(field);
      if (index === undefined) return false;
      last.field = field;
      last.index = index;
    }
    this.indexes[row] = last.index;
    return true;
  }

  write(file: ParquetWriter, rowCount: number): ColumnChunk {
    this.indexes.length = rowCount;
    return writeChunk(file, this.element, this.indexes, this.dictionary);
  }

  private learn(field: unknown): number | undefined {
    const stored = this.convert(field);
    if (stored === undefined) return undefined;
    this.known.set(field, this.dictionary.length);
    return this.dictionary.push(stored) - 1;
  }
}

/** Writes indexes into a dictionary or, without one, whole numbers as the steps between them. */
export function writeChunk(
  file: ParquetWriter,
  element: SchemaElement,
  values: number[],
  dictionary?: unknown[],
): ColumnChunk {
  const { writer, codec, compressors } = file;
  const column = {
    columnName: element.name,
    element,
    schemaPath: [element],
    codec,
    compressors,
    stats: false,
    pageSize: 0,
    columnIndex: false,
    offsetIndex: false,
  };
  const encoding = dictionary ? 'RLE_DICTIONARY' : 'DELTA_BINARY_PACKED';
  const definitionLevels = new Array<number>(values.length);
  for (let row = 0; row < values.length; row++) definitionLevels[row] = values[row] === undefined ? 0 : 1;

  const start = writer.offset;
  const dictionaryBytes = dictionary ? writeDictionaryPage(writer, column, dictionary) : 0;
  const dataStart = writer.offset;
  const pageData = { values, definitionLevels, repetitionLevels: [], maxDefinitionLevel: 1 };
  const dataBytes = writeDataPageV2({ writer, column, encoding, pageData });
  return {
    file_offset: BigInt(start),
    meta_data: {
      type: element.type ?? 'BYTE_ARRAY',
      encodings: ['PLAIN', 'RLE', encoding],
      path_in_schema: [element.name],
      codec,
      num_values: BigInt(values.length),
      total_compressed_size: BigInt(writer.offset - start),
      total_uncompressed_size: BigInt(dictionaryBytes + dataBytes),
      data_page_offset: BigInt(dataStart),
      dictionary_page_offset: dictionary && BigInt(start),
    },
  };
}
