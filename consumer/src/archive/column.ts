import type { ParquetWriter, SchemaElement } from 'hyparquet-writer';
import { writeDataPageV2 } from 'hyparquet-writer/src/datapage.js';
import { writeDictionaryPage } from 'hyparquet-writer/src/dictionary.js';

type ColumnChunk = ParquetWriter['row_groups'][number]['columns'][number];

const SLOT_BITS = 15;

/** One column of a row group. A row that is never set is null. */
export class Column {
  readonly cells: (number | undefined)[] = [];

  constructor(private readonly element: SchemaElement) {}

  /** Writes the cells as indexes into a dictionary or, without one, as the steps between them. */
  write(
    { writer, codec, compressors }: ParquetWriter,
    rowCount: number,
    dictionary?: unknown[],
  ): ColumnChunk {
    const { element, cells } = this;
    const unused = { stats: false, pageSize: 0, columnIndex: false, offsetIndex: false };
    const column = {
      columnName: element.name,
      element,
      schemaPath: [element],
      codec,
      compressors,
      ...unused,
    };
    const encoding = dictionary ? 'RLE_DICTIONARY' : 'DELTA_BINARY_PACKED';
    cells.length = rowCount;
    const definitionLevels = new Array<number>(rowCount);
    for (let row = 0; row < rowCount; row++) definitionLevels[row] = cells[row] === undefined ? 0 : 1;
    const pageData = { values: cells, definitionLevels, repetitionLevels: [], maxDefinitionLevel: 1 };

    const start = writer.offset;
    const dictionaryBytes = dictionary ? writeDictionaryPage(writer, column, dictionary) : 0;
    const dataStart = writer.offset;
    const dataBytes = writeDataPageV2({ writer, column, encoding, pageData });
    return {
      file_offset: BigInt(start),
      meta_data: {
        type: element.type ?? 'BYTE_ARRAY',
        encodings: ['PLAIN', 'RLE', encoding],
        path_in_schema: [element.name],
        codec,
        num_values: BigInt(rowCount),
        total_compressed_size: BigInt(writer.offset - start),
        total_uncompressed_size: BigInt(dictionaryBytes + dataBytes),
        data_page_offset: BigInt(dataStart),
        dictionary_page_offset: dictionary && BigInt(start),
      },
    };
  }
}

/**
 * A column that is set from a message's own bytes. A board repeats most values, so each is kept and converted
 * once, and a repeat costs no string and no object.
 */
export class DictionaryColumn extends Column {
  /** The values end to end: the one with index i lies between `bounds[i]` and `bounds[i + 1]`. */
  private bytes = Buffer.allocUnsafe(1024);
  private readonly bounds = [0];
  private readonly converted: unknown[] = [];
  /** The latest index for each hash. Two values that share a slot are only kept more than once. */
  private readonly slots = new Int32Array(2 ** SLOT_BITS);
  private lastIndex = 0;

  constructor(
    element: SchemaElement,
    /** Gives what is stored in the place of the bytes, or undefined if the column cannot hold them. */
    private readonly convert?: (text: string) => unknown,
  ) {
    super(element);
  }

  /** False if the value does not fit. */
  set(row: number, source: Buffer, start = 0, end = source.length): boolean {
    if (!this.holds(this.lastIndex, source, start, end)) {
      const slot = slotOf(source, start, end);
      if (!this.holds(this.slots[slot] as number, source, start, end)) {
        if (!this.append(source, start, end)) return false;
        this.slots[slot] = this.bounds.length - 2;
      }
      this.lastIndex = this.slots[slot] as number;
    }
    this.cells[row] = this.lastIndex;
    return true;
  }

  /** What a row was set from, or nothing if it is null. */
  textAt(row: number): string {
    const index = this.cells[row];
    return index === undefined ? '' : this.bytes.toString('utf8', this.bounds[index], this.bounds[index + 1]);
  }

  override write(file: ParquetWriter, rowCount: number): ColumnChunk {
    const { bytes, bounds } = this;
    const dictionary = this.convert
      ? this.converted
      : bounds.slice(1).map((end, index) => bytes.subarray(bounds[index], end));
    return super.write(file, rowCount, dictionary);
  }

  private holds(index: number, source: Buffer, start: number, end: number): boolean {
    const { bytes, bounds } = this;
    if (bounds.length === 1) return false;
    let at = bounds[index + 1] as number;
    if (at - (bounds[index] as number) !== end - start) return false;
    // From the end, which is where times differ.
    for (let from = end; from > start; ) if (bytes[--at] !== source[--from]) return false;
    return true;
  }

  private append(source: Buffer, start: number, end: number): boolean {
    if (this.convert) {
      const value = this.convert(source.toString('utf8', start, end));
      if (value === undefined) return false;
      this.converted.push(value);
    }
    let at = this.bounds.at(-1) as number;
    if (at + end - start > this.bytes.length)
      this.bytes = Buffer.concat([this.bytes], 2 * (at + end - start));
    const { bytes } = this;
    for (let from = start; from < end; from++) bytes[at++] = source[from] as number;
    this.bounds.push(at);
    return true;
  }
}

/** FNV-1a, with its bits mixed once more so that the last byte reaches the highest. */
function slotOf(source: Buffer, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (source[at] as number), 0x01000193);
  return Math.imul(hash, 0x9e3779b1) >>> (32 - SLOT_BITS);
}
