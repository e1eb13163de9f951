import pg from 'pg';
import type { Logger } from '../lib/log.ts';
import { parseTimestamp } from './timestamp.ts';

// Every query is written for an index, so its plan should not depend on statistics or parameters.
const SESSION_SETTINGS_SQL = `
  SET enable_seqscan = off;
  SET jit = off;
  SET plan_cache_mode = force_generic_plan;
  SET timezone = 'UTC';
  SET datestyle = 'ISO';
  SELECT set_config(name, 'lz4', false) FROM pg_settings
  WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals);`;

export interface PoolConfig extends pg.PoolConfig {
  /** False behind a transaction pooler, where a statement could be prepared in one session and run in another. */
  usePreparedStatements: boolean;
}

export type ConnectionPool = pg.Pool & Pick<PoolConfig, 'usePreparedStatements'>;

/** Each new connection runs `setupSql` first. */
export function createPool(
  { usePreparedStatements, ...config }: PoolConfig,
  setupSql: string,
  logger: Logger,
): ConnectionPool {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.TIMESTAMPTZ, parseTimestamp);

  const pool = new pg.Pool({
    ...config,
    types,
    pipeline: true,
    // Idle connections stay open, because they hold prepared statements.
    idleTimeoutMillis: 0,
    // oxlint-disable-next-line typescript/no-misused-promises -- the pool awaits it, whatever its types say
    onConnect: async (client) => {
      // A connection error already fails the pending queries. Without a listener, it would also crash the
      // process.
      client.on('error', () => {});
      await client.query(setupSql + SESSION_SETTINGS_SQL);
    },
  });
  pool.on('error', (error) => logger.warn({ err: error }, 'An idle database connection was lost.'));
  return Object.assign(pool, { usePreparedStatements });
}
