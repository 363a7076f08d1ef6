import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { ARCHIVE_NOTE_KEY, type ArchiveNote, writeArchiveNote } from '@headway/common';
import { fileWriter, ParquetWriter } from 'hyparquet-writer';
import type { StreamMessage } from '../stream-message.ts';
import { Rows } from './rows.ts';
import { SCHEMA } from './schema.ts';

/** Quick gzip makes files a quarter smaller than Snappy does. */
const COMPRESSION = {
  codec: 'GZIP',
  compressors: { GZIP: (bytes: Uint8Array) => gzipSync(bytes, { level: 1 }) },
} as const;

/** A Parquet file that is still being written, under a name that no reader looks at. */
export class Draft {
  private readonly writer: ParquetWriter;
  private rows = new Rows();

  constructor(readonly path: string) {
    mkdirSync(dirname(path), { recursive: true });
    this.writer = new ParquetWriter({ writer: fileWriter(path), schema: SCHEMA, ...COMPRESSION });
  }

  add(message: StreamMessage): void {
    this.rows.add(message);
  }

  /** Moves the rows that are in memory to the file. */
  writeRowGroup(): void {
    this.rows.writeRowGroup(this.writer);
    this.rows = new Rows();
  }

  finish(note: ArchiveNote): void {
    this.writeRowGroup();
    this.writer.kvMetadata = [{ key: ARCHIVE_NOTE_KEY, value: writeArchiveNote(note) }];
    this.writer.finish();
  }
}
