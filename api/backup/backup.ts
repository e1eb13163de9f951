import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Database, Queryable } from '../db/database.ts';
import { syncPath } from '../db/embedded/fsync.ts';
import { sql } from '../db/sql.ts';
import type { ByteStore } from '../files/byte-store.ts';
import { createChunkStore } from '../files/chunk-store.ts';
import { createDiskStore } from '../files/disk-store.ts';
import { OperatorError } from '../lib/errors.ts';
import { VERSION } from '../lib/package.ts';
import { readSequences, readTables, type Table } from './catalog.ts';
import { buildExclusionCondition, SKIPPED_TABLES } from './exclusions.ts';
import { writeFrames, type Frame, type Manifest } from './format.ts';
import { readRows } from './rows.ts';
import { listUndecryptableSecrets } from './stored-secrets.ts';
import { readMergedUsage } from './usage.ts';

export interface BackupSource {
  db: Database;
  /** The directory that holds the files of an embedded database. */
  dataDir: string;
  appSecret: string;
  /** Receives a warning for each file or secret that is already unreadable. The backup continues. */
  warn: (line: string) => void;
}

async function* generateFileFrames(
  tx: Queryable,
  tables: Table[],
  store: ByteStore,
  { warn }: BackupSource,
): AsyncGenerator<Frame> {
  const files = tables.find(({ name }) => name === 'files')!;
  const columns = [
    { name: 'id', type: 'uuid' },
    { name: 'size', type: 'bigint' },
  ];
  for await (const rows of readRows(tx, { ...files, columns }, buildExclusionCondition(files, tables))) {
    for (const [id, size] of rows as [string, string][]) {
      yield { type: 'file', id, size: Number(size) };
      let savedBytes = 0;
      try {
        for await (const bytes of store.read(id, 0, Number(size))) {
          savedBytes += bytes.length;
          yield bytes;
        }
      } catch (error) {
        if (!['ENOENT', 'NOT_FOUND'].includes((error as { code: string }).code)) throw error;
      }
      if (savedBytes < Number(size))
        warn(`File ${id} has only ${savedBytes} of its ${size} bytes. The available bytes are saved.`);
    }
  }
}

async function* generateFrames(tx: Queryable, source: BackupSource): AsyncGenerator<Frame> {
  const migrations = await tx.query<Manifest['migrations'][number]>(sql`
    SELECT migration_name AS name, checksum FROM _prisma_migrations
    WHERE finished_at IS NOT NULL AND rolled_back_at IS NULL ORDER BY migration_name`);
  yield { type: 'manifest', program: VERSION, createdAt: new Date().toISOString(), migrations };

  for (const secret of await listUndecryptableSecrets(tx, source.appSecret))
    source.warn(`The ${secret} cannot be decrypted with the current APP_SECRET. It is saved unchanged.`);

  const tables = await readTables(tx);
  for (const table of tables.filter(({ name }) => !SKIPPED_TABLES.has(name))) {
    const columns = table.columns.map(({ name }) => name);
    for await (const rows of readRows(tx, table, buildExclusionCondition(table, tables)))
      yield { type: 'rows', table: table.name, columns, rows };
    if (table.name !== 'usage') continue;
    for await (const rows of readMergedUsage(tx, table, buildExclusionCondition(table, tables)!))
      yield { type: 'rows', table: table.name, columns, rows };
  }
  for (const sequence of await readSequences(tx)) yield { type: 'sequence', ...sequence };
  yield* generateFileFrames(
    tx,
    tables,
    source.db.embedded ? createDiskStore(source.dataDir) : createChunkStore(tx),
    source,
  );
  yield { type: 'end' };
}

export function assertPathIsUnused(path: string): void {
  if (existsSync(path)) throw new OperatorError(`${path} already exists. Give the backup another name.`);
}

export function getTemporaryPath(path: string): string {
  return `${path}.${process.pid}.partial`;
}

/**
 * Writes a consistent snapshot of the database to a temporary file, and renames it to `path` when complete.
 */
export async function writeBackup(source: BackupSource, path: string): Promise<void> {
  const temporaryPath = getTemporaryPath(path);
  try {
    await source.db.transaction(async (tx) => {
      tx.write(sql`SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY`);
      // Whole tables are scanned, and the transaction is idle while the output file is written.
      tx.write(sql`SET LOCAL enable_seqscan = on`);
      tx.write(sql`SET LOCAL idle_in_transaction_session_timeout = '10min'`);
      await rm(temporaryPath, { force: true });
      await writeFrames(temporaryPath, generateFrames(tx, source));
    });
    assertPathIsUnused(path);
    await rename(temporaryPath, path);
    syncPath(dirname(path));
  } finally {
    await rm(temporaryPath, { force: true });
  }
}
