import { randomUUID } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { DuckDBConnection, DuckDBInstance, DuckDBValue } from '@duckdb/node-api';
import { ARCHIVE_NOTE_KEY, type ArchiveGap, readArchiveNote } from '@headway/common';
import { ENOUGH } from './figures.ts';

const END_OF_TIME_MS = Date.UTC(3000, 0);

/** Which of the archive's arrivals to report on. */
export interface Selection {
  line?: string;
  fromMs?: number;
  toMs?: number;
}

/** DuckDB in memory, with the variables that the SQL files read. */
export class Database {
  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
  ) {}

  /** Opens an archive for one piece of work. */
  static async use<Result>(
    dir: string,
    { line = '', fromMs = 0, toMs = END_OF_TIME_MS }: Selection,
    work: (database: Database) => Promise<Result>,
  ): Promise<Result> {
    const [files, duckdb] = await Promise.all([archiveFiles(dir), loadDuckDb()]);
    const instance = await duckdb.DuckDBInstance.create(':memory:', {
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      preserve_insertion_order: 'false',
      // For what does not fit in memory. DuckDB makes and removes the folder.
      temp_directory: join(tmpdir(), `headway-report-${randomUUID()}`),
    });
    const database = new Database(instance, await instance.connect());
    try {
      await database.query('SET parquet_metadata_cache = true');
      const variables = {
        // DuckDB takes each path as a pattern.
        files: duckdb.listValue(files.map((path) => path.replace(/[*?[]/g, '[$&]'))),
        line: line.trim(),
        from: BigInt(Math.ceil(fromMs / 1000)),
        to: BigInt(Math.ceil(toMs / 1000)),
        enough: ENOUGH,
      };
      for (const [name, value] of Object.entries(variables)) {
        const cast = typeof value === 'bigint' ? '::BIGINT' : '';
        await database.query(`SET VARIABLE "${name}" = $value${cast}`, { value });
      }
      return await work(database);
    } finally {
      database.connection.closeSync();
      database.instance.closeSync();
    }
  }

  /** Runs the statements, and gives the last one's rows. */
  async query<Row>(sql: string, parameters?: Record<string, DuckDBValue>): Promise<Row[]> {
    const rows: Record<string, unknown>[] = (
      await this.connection.runAndReadAll(sql, parameters)
    ).getRowObjects();
    for (const row of rows) {
      for (const name in row) if (typeof row[name] === 'bigint') row[name] = Number(row[name]);
    }
    return rows as Row[];
  }

  /** Refuses a file of another format, and gives what the newest file says is missing. */
  async checkFiles(): Promise<ArchiveGap[]> {
    const notes = await this.query<{ path: string; note: string | null }>(
      `SELECT file_name AS path, decode(any_value(value) FILTER (key = encode($key))) AS note
       FROM parquet_file_metadata(getvariable('files'))
       LEFT JOIN parquet_kv_metadata(getvariable('files')) USING (file_name)
       GROUP BY path ORDER BY parse_filename(path)`,
      { key: ARCHIVE_NOTE_KEY },
    );
    return notes.map(({ path, note }) => readArchiveNote(path, note)).at(-1)?.gaps ?? [];
  }
}

async function archiveFiles(dir: string): Promise<string[]> {
  const names = await readdir(dir).catch((error: Error) => {
    throw new Error(`Cannot read the archive: ${error.message}`);
  });
  const files: string[] = [];
  for (const date of names.filter((name) => name.startsWith('date='))) {
    const parquet = (await readdir(join(dir, date))).filter((name) => /^[^.].*\.parquet$/.test(name));
    files.push(...parquet.map((name) => resolve(dir, date, name)));
  }
  if (files.length > 0) return files;
  throw new Error(`There is no ${join(dir, 'date=*', '*.parquet')}. \`headway archive\` writes those files.`);
}

function loadDuckDb() {
  return import('@duckdb/node-api').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new Error('The report needs DuckDB, which is optional. Run: npm install @duckdb/node-api');
  });
}
