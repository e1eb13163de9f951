import type pg from 'pg';
import type { Queryable } from '../db/database.ts';
import { applyMigrations } from '../db/migrate.ts';
import type { DatabaseOptions } from '../db/open.ts';
import { connectDirectly } from '../db/postgres/open.ts';
import { tryAcquireExclusiveDatabaseLock } from '../db/postgres/presence.ts';
import { createInUseError, assertNoData, type RestoreTarget } from './target.ts';

const STAGING_SCHEMA = 'threadkeep_restore';
const DROP_STAGING_SCHEMA = `DROP SCHEMA IF EXISTS ${STAGING_SCHEMA} CASCADE`;

/** Lists the objects that migrations create. Indexes, triggers and sequences move with their table. */
const SELECT_STAGED_OBJECTS = `
  SELECT 'TABLE' AS kind, quote_ident(relname) AS name FROM pg_class
  WHERE relnamespace = '${STAGING_SCHEMA}'::regnamespace AND relkind = 'r'
  UNION ALL
  SELECT 'ROUTINE', format('%I(%s)', proname, pg_get_function_identity_arguments(oid)) FROM pg_proc
  WHERE pronamespace = '${STAGING_SCHEMA}'::regnamespace
  UNION ALL
  SELECT 'TYPE', quote_ident(typname) FROM pg_type WHERE typnamespace = '${STAGING_SCHEMA}'::regnamespace AND typtype = 'e'`;

/**
 * Both schemas must be fully migrated. Drops only objects that staging has, so other applications' tables
 * stay.
 */
async function promoteStagingSchema(client: pg.Client): Promise<void> {
  const { rows: objects } = await client.query<{ kind: string; name: string; schema: string }>(
    `SELECT *, quote_ident(current_schema()) AS schema FROM (${SELECT_STAGED_OBJECTS}) objects`,
  );
  const statements = [
    ...objects.map(({ kind, name, schema }) => `DROP ${kind} IF EXISTS ${schema}.${name} CASCADE`),
    ...objects.map(
      ({ kind, name, schema }) => `ALTER ${kind} ${STAGING_SCHEMA}.${name} SET SCHEMA ${schema}`,
    ),
  ];
  // Statements in one simple query run in one transaction.
  await client.query(statements.join(';'));
}

function toStagingUrl(url: string): string {
  const [address, query] = url.split('?');
  const parameters = new URLSearchParams(query);
  parameters.set('options', `${parameters.get('options') ?? ''} -c search_path=${STAGING_SCHEMA}`);
  return `${address}?${parameters}`;
}

export async function openPostgresTarget(
  { databaseUrl, listenUrl, dataDir, logger, migrations }: DatabaseOptions & { databaseUrl: string },
  replace: boolean,
): Promise<RestoreTarget> {
  const client = await connectDirectly(databaseUrl, listenUrl);
  const db: Queryable = { query: async ({ text, values }) => (await client.query(text, values)).rows };
  try {
    if (!(await tryAcquireExclusiveDatabaseLock(client))) throw createInUseError('the database');
    if (!replace) await assertNoData(db, 'the database');
    await client.query(`${DROP_STAGING_SCHEMA}; CREATE SCHEMA ${STAGING_SCHEMA}`);
  } catch (error) {
    await client.end();
    throw error;
  }
  return {
    stagingOptions: { databaseUrl: toStagingUrl(listenUrl ?? databaseUrl), dataDir },
    async commit() {
      await applyMigrations(client, logger, migrations);
      await promoteStagingSchema(client);
    },
    async release() {
      // If the connection was lost, the next restore drops the schema.
      await client.query(DROP_STAGING_SCHEMA).catch(() => {});
      await client.end();
    },
  };
}
