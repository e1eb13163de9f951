import type { Queryable } from '../db/database.ts';
import type { DatabaseOptions } from '../db/open.ts';
import { raw, sql } from '../db/sql.ts';
import { OperatorError } from '../lib/errors.ts';
import { quoteIdentifier, readTables } from './catalog.ts';
import { SKIPPED_TABLES } from './exclusions.ts';

/**
 * The destination of a restore, locked against use by a server. The backup is loaded into a separate staging
 * database, so a failure changes nothing.
 */
export interface RestoreTarget {
  /** The options that open the staging database. */
  stagingOptions: Omit<DatabaseOptions, 'logger'>;
  /** Replaces the existing database with the staging database, which must be closed. */
  commit(): Promise<void>;
  release(): Promise<void>;
}

export function createInUseError(targetName: string): OperatorError {
  return new OperatorError(
    `A Threadkeep server or command is using ${targetName}. Stop it before you restore.`,
  );
}

/** Returns false for a database that contains only the owner account created at first start. */
async function hasUserData(db: Queryable): Promise<boolean> {
  for (const { name } of await readTables(db)) {
    if (SKIPPED_TABLES.has(name) || name === 'feeds') continue;
    const rows = await db.query(sql`SELECT FROM ${raw(quoteIdentifier(name))} LIMIT 2`);
    if (rows.length > (name === 'users' ? 1 : 0)) return true;
  }
  return false;
}

export async function assertNoData(db: Queryable, targetName: string): Promise<void> {
  if (await hasUserData(db)) {
    throw new OperatorError(
      `There is already data in ${targetName}. To erase it and restore, add --replace.`,
    );
  }
}
