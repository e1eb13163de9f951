import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { OperatorError } from '../lib/errors.ts';
import type { Logger } from '../lib/log.ts';
import { readMigrations, type Migration } from './migration-files.ts';

// The lock id and the table are Prisma Migrate's, so its CLI sees the migrations that are applied here.
const ADVISORY_LOCK_ID = 72707369;
const CREATE_TABLE_SQL = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;
const NO_TRANSACTION_MARKER = '-- no transaction';

/** Polls, because a session that waits for the lock would deadlock with CREATE INDEX CONCURRENTLY. */
async function acquireMigrationLock(client: pg.ClientBase): Promise<void> {
  while ((await client.query(`SELECT WHERE pg_try_advisory_lock(${ADVISORY_LOCK_ID})`)).rowCount === 0)
    await sleep(50);
}

async function listPendingMigrations(client: pg.ClientBase, migrations: Migration[]): Promise<Migration[]> {
  await client.query(CREATE_TABLE_SQL);
  const { rows: applied } = await client.query<Omit<Migration, 'script'>>(
    `SELECT migration_name AS name, checksum FROM _prisma_migrations
     WHERE finished_at IS NOT NULL AND rolled_back_at IS NULL`,
  );
  for (const { name, checksum } of applied) {
    const knownMigration = migrations.find((migration) => migration.name === name);
    if (!knownMigration) {
      throw new OperatorError(
        `The database is newer than this program (migration ${name}). Upgrade Threadkeep.`,
      );
    }
    if (knownMigration.checksum !== checksum) {
      throw new OperatorError(`Migration ${name} was edited after it was applied. Restore its file.`);
    }
  }
  return migrations.filter((migration) => !applied.some(({ name }) => name === migration.name));
}

async function applyMigration(client: pg.ClientBase, { name, script, checksum }: Migration): Promise<void> {
  const isAtomic = !script.startsWith(NO_TRANSACTION_MARKER);
  if (isAtomic) await client.query('BEGIN');
  // Statements that are sent together share a transaction.
  for (const statements of isAtomic ? [script] : script.split(/;$/m)) await client.query(statements);
  await client.query(
    `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
     VALUES (gen_random_uuid(), $1, $2, clock_timestamp(), 1)`,
    [checksum, name],
  );
  if (isAtomic) await client.query('COMMIT');
}

/**
 * Applies each pending migration once, even if several instances start together. If it rejects, close
 * `client`.
 */
export async function applyMigrations(
  client: pg.ClientBase,
  logger: Logger,
  migrations = readMigrations(),
): Promise<void> {
  let step = 'Reading the applied migrations';
  try {
    await acquireMigrationLock(client);
    for (const migration of await listPendingMigrations(client, migrations)) {
      step = `Migration ${migration.name}`;
      await applyMigration(client, migration);
      logger.debug({ migration: migration.name }, 'Applied a migration.');
    }
    await client.query(`SELECT pg_advisory_unlock(${ADVISORY_LOCK_ID})`);
  } catch (error) {
    if (error instanceof OperatorError || !(error instanceof Error)) throw error;
    throw new OperatorError(`${step} failed: ${error.message}.`, { cause: error });
  }
}
