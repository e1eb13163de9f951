import pg from 'pg';
import { OperatorError } from '../../lib/errors.ts';
import type { Logger } from '../../lib/log.ts';
import type { Backend } from '../backend.ts';
import { applyMigrations } from '../migrate.ts';
import type { Migration } from '../migration-files.ts';
import { createPool } from '../pool.ts';
import { NotifyHub } from './notify.ts';
import { acquireSharedDatabaseLock } from './presence.ts';

const MIN_POSTGRES_VERSION = 15;
const POOL_SIZE = 10;
const QUERY_TIMEOUT_MS = 60_000;
// Releases the row locks of a frozen instance, whether it is idle in a transaction or receiving a result.
const TIMEOUT_SETTINGS_SQL = `SET idle_in_transaction_session_timeout = '5s'; SET tcp_user_timeout = '10s';`;

function createClientConfig(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    fallback_application_name: 'threadkeep',
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}

/** The driver's messages name the host, user or database, and never include the password. */
function createConnectErrorHandler(setting: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    throw new OperatorError(
      `Cannot connect to PostgreSQL (${error.message || error.code}). Check that it is running, and check ${setting}.`,
    );
  };
}

async function assertServerSupported(client: pg.Client): Promise<void> {
  const { rows } = await client.query<{ version: number; encoding: string }>(
    `SELECT current_setting('server_version_num')::int / 10000 AS version,
            current_setting('server_encoding') AS encoding`,
  );
  const { version, encoding } = rows[0]!;
  if (version < MIN_POSTGRES_VERSION) {
    throw new OperatorError(
      `PostgreSQL ${version} is too old. Upgrade it to ${MIN_POSTGRES_VERSION} or later.`,
    );
  }
  if (encoding !== 'UTF8') {
    throw new OperatorError(`The database's encoding is ${encoding}. Create one with ENCODING 'UTF8'.`);
  }
}

function createDirectConnectErrorHandler(
  listenUrl: string | undefined,
): ReturnType<typeof createConnectErrorHandler> {
  return createConnectErrorHandler(listenUrl ? 'DATABASE_LISTEN_URL' : 'DATABASE_URL');
}

/** Opens a dedicated session for listening, migrating or restoring. `listenUrl` bypasses a pooler. */
export async function connectDirectly(url: string, listenUrl: string | undefined): Promise<pg.Client> {
  const client = new pg.Client(createClientConfig(listenUrl ?? url)).on('error', () => {});
  await client.connect().catch(createDirectConnectErrorHandler(listenUrl));
  // Behind a pooler the role has this timeout, which a process that is still loading modules can exceed.
  await client.query('SET idle_in_transaction_session_timeout = 0');
  return client;
}

export async function openPostgres(
  url: string,
  listenUrl: string | undefined,
  logger: Logger,
  migrations?: Migration[],
): Promise<Backend> {
  const client = await connectDirectly(url, listenUrl);
  try {
    await assertServerSupported(client);
    await acquireSharedDatabaseLock(client);
    await applyMigrations(client, logger, migrations);
  } finally {
    await client.end();
  }

  const config = { ...createClientConfig(url), max: POOL_SIZE, query_timeout: QUERY_TIMEOUT_MS };
  const pool = createPool({ ...config, usePreparedStatements: !listenUrl }, TIMEOUT_SETTINGS_SQL, logger);
  const signals = new NotifyHub(pool, createClientConfig(listenUrl ?? url), logger);

  async function closeDatabase(): Promise<void> {
    await signals.close();
    await pool.end();
  }

  try {
    const { rows } = await pool
      .query<{ schema: string }>('SELECT current_schema() AS schema')
      .catch(createConnectErrorHandler('DATABASE_URL'));
    await signals.connect().catch(createDirectConnectErrorHandler(listenUrl));
    return { pool, schema: rows[0]!.schema, signals, close: closeDatabase };
  } catch (error) {
    await closeDatabase();
    throw error;
  }
}
