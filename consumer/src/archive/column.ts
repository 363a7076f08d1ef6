import type { ParquetWriter, SchemaElement } from 'hyparquet-writer';
import { writeDataPageV2 } from 'hyparquet-writer/src/datapage.js';
import { writeDictionaryPage } from 'hyparquet-writer/src/dictionary.js';

type ColumnChunk = ParquetWriter['row_groups'][number]['columns'][number];

export interface ColumnType {
  element: Omit<SchemaElement, 'name'>;
  encoding: 'RLE_DICTIONARY' | 'PLAIN' | 'DELTA_BINARY_PACKED';
  /** A field as it is stored, or undefined if the column cannot hold it. */
  convert(field: unknown): unknown;
}

export function schemaElement(name: string, { element }: ColumnType): SchemaElement {
  return { name, repetition_type: 'OPTIONAL', ...element };
}

/**
 * One column of a row group. With a dictionary, each value is converted and kept once, and a row has only its
 * index. The library could find the repeats afterwards, but that takes far more time and memory.
 */
export class Column {
  private readonly cells: unknown[] = [];
  private readonly dictionary: unknown[] = [];
  private readonly indexes = new Map<unknown, number>();
  private lastField: unknown;
  private lastCell: unknown;

  constructor(
    private readonly name: string,
    private readonly type: ColumnType,
  ) {}

  /** False if the field does not fit. A row that is never set is null. */
  set(row: number, field: unknown): boolean {
    if (field !== this.lastField) {
      this.lastField = field;
      this.lastCell = this.hasDictionary ? this.indexOf(field) : this.type.convert(field);
    }
    this.cells[row] = this.lastCell;
    return this.lastCell !== undefined;
  }

  write({ writer, codec, compressors }: ParquetWriter, rowCount: number): ColumnChunk {
    const { name, cells, hasDictionary } = this;
    const { encoding } = this.type;
    const element = schemaElement(name, this.type);
    const unused = { stats: false, pageSize: 0, columnIndex: false, offsetIndex: false };
    const column = { columnName: name, element, schemaPath: [element], codec, compressors, ...unused };
    cells.length = rowCount;
    const definitionLevels = new Array<number>(rowCount);
    for (let row = 0; row < rowCount; row++) definitionLevels[row] = cells[row] === undefined ? 0 : 1;
    const values = encoding === 'PLAIN' ? cells.map(encoded) : cells;
    const pageData = { values, definitionLevels, repetitionLevels: [], maxDefinitionLevel: 1 };

    const start = writer.offset;
    const dictionaryBytes = hasDictionary
      ? writeDictionaryPage(writer, column, this.dictionary.map(encoded))
      : 0;
    const dataStart = writer.offset;
    const dataBytes = writeDataPageV2({ writer, column, encoding, pageData });
    return {
      file_offset: BigInt(start),
      meta_data: {
        type: element.type ?? 'BYTE_ARRAY',
        encodings: [...new Set(['PLAIN', 'RLE', encoding] as const)],
        path_in_schema: [name],
        codec,
        num_values: BigInt(rowCount),
        total_compressed_size: BigInt(writer.offset - start),
        total_uncompressed_size: BigInt(dictionaryBytes + dataBytes),
        data_page_offset: BigInt(dataStart),
        dictionary_page_offset: hasDictionary ? BigInt(start) : undefined,
      },
    };
  }

  private get hasDictionary(): boolean {
    return this.type.encoding === 'RLE_DICTIONARY';
  }

  private indexOf(field: unknown): number | undefined {
    const index = this.indexes.get(field);
    if (index !== undefined) return index;
    const stored = this.type.convert(field);
    if (stored === undefined) return undefined;
    this.indexes.set(field, this.dictionary.length);
    return this.dictionary.push(stored) - 1;
  }
}

/** The library would make a new encoder for each string. */
function encoded(value: unknown): unknown {
  return typeof value === 'string' ? Buffer.from(value) : value;
}
