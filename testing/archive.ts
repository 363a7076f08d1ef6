import { DuckDBInstance } from '@duckdb/node-api';

/** Runs SQL on DuckDB, where the view `archive` is a folder's files as a user would read them. */
export async function queryArchive(dir, sql) {
  const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
  const connection = await instance.connect();
  try {
    await connection.run(`CREATE VIEW archive AS FROM '${dir}/*/*.parquet'`);
    return (await connection.runAndReadAll(sql)).getRowObjectsJson();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
