import type { Config } from '../config.ts';
import { hasDatabase } from '../db/embedded/replace-database.ts';
import { OperatorError } from '../lib/errors.ts';

/**
 * Throws if there is no database. Without the server's `.env`, a command would otherwise create an empty
 * one.
 */
export function requireDatabase({ databaseUrl, dataDir }: Config): void {
  if (databaseUrl || hasDatabase(dataDir)) return;
  throw new OperatorError(`There is no database in ${dataDir}. Give this command the server's settings.`);
}
