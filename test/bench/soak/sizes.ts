import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase } from '../../../api/db/open.ts';
import { raw } from '../../../api/db/sql.ts';
import { createDataDir, silentLogger } from '../../support/databases.ts';
import { queryAt } from '../../support/postgres-cluster.ts';
import type { Settings } from '../../support/server.ts';
import { createDurableDatabase } from '../fixtures.ts';

/** Sizes in bytes. A table's size includes its indexes and TOAST data. */
export interface Sizes {
  tables: Record<string, number>;
  writeAheadLog: number;
}

export interface Storage {
  settings: Settings;
  measureSizes: () => Promise<Sizes>;
}

const TABLES = "pg_class t WHERE t.relkind = 'r' AND t.relnamespace = 'public'::regnamespace";
const FILES = `SELECT t.relname::text AS name, ARRAY(
    SELECT pg_relation_filepath(c.oid) FROM pg_class c WHERE c.oid IN (t.oid, t.reltoastrelid)
      OR c.oid IN (SELECT indexrelid FROM pg_index WHERE indrelid IN (t.oid, t.reltoastrelid))) AS paths
  FROM ${TABLES}`;

/** Only the server can open the embedded database, so its tables are measured by their files. */
export async function createEmbeddedStorage(): Promise<Storage> {
  const dataDir = await createDataDir();
  const db = await openDatabase({ dataDir, logger: silentLogger });
  const tables = await db.query<{ name: string; paths: string[] }>(raw(FILES));
  await db.close();

  function measureSizes() {
    const files = readdirSync(dataDir, { recursive: true, encoding: 'utf8' }).flatMap((path) => {
      const entry = statSync(join(dataDir, path), { throwIfNoEntry: false });
      return entry?.isFile() ? { path, bytes: entry.size } : [];
    });
    const sumBytes = (isIncluded: (path: string) => boolean) =>
      files.reduce((sum, { path, bytes }) => sum + (isIncluded(path) ? bytes : 0), 0);
    // A relation's extra segments, free space map and visibility map use its file name plus a suffix.
    const getRelationPath = (path: string) => path.replace(/^database\/|(\.\d+|_fsm|_vm)$/g, '');
    return Promise.resolve({
      tables: Object.fromEntries(
        tables.map(({ name, paths }) => [name, sumBytes((path) => paths.includes(getRelationPath(path)))]),
      ),
      writeAheadLog: sumBytes((path) => path.includes('pg_wal/')),
    });
  }
  return { settings: { DATA_DIR: dataDir }, measureSizes };
}

export async function createPostgresStorage(): Promise<Storage> {
  const url = await createDurableDatabase();
  async function measureSizes() {
    const tables = await queryAt(
      url,
      `SELECT relname, pg_total_relation_size(t.oid)::float8 AS bytes FROM ${TABLES}`,
    );
    const [{ log }] = await queryAt(url, 'SELECT sum(size)::float8 AS log FROM pg_ls_waldir()');
    return {
      tables: Object.fromEntries(tables.map(({ relname, bytes }) => [relname, bytes])),
      writeAheadLog: log,
    };
  }
  return { settings: { DATABASE_URL: url }, measureSizes };
}
