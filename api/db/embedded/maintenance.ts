import { statfs } from 'node:fs/promises';
import type { Logger } from '../../lib/log.ts';
import { runStatement } from '../connection.ts';
import type { ConnectionPool } from '../pool.ts';
import { raw, sql, type Sql } from '../sql.ts';

const INTERVAL_MS = 2000;
const CHECKPOINT_WAL_BYTES = 32 * 2 ** 20;
const LOW_SPACE_BYTES = 16 * 2 ** 20;

const buildBloatCondition = (table: string): Sql =>
  raw(`pg_stat_get_dead_tuples(${table}.oid) > 500 + greatest(${table}.reltuples, 0) / 10`);

// Vacuuming after inserts marks their pages all-visible, so that no later VACUUM reads a whole table. It
// skips index cleanup, which would read each index in full. TOAST tables are checked separately, because a
// few dead rows can hold many megabytes.
const DUE_COMMANDS_QUERY = sql`
  WITH tables AS (
    SELECT t.oid, greatest(t.reltuples, 0) AS size, ${buildBloatCondition('t')} AS is_bloated, ${buildBloatCondition('toast')} AS is_toast_bloated
    FROM pg_class t LEFT JOIN pg_class toast ON toast.oid = t.reltoastrelid
    WHERE t.relkind = 'r' AND t.relnamespace = 'public'::regnamespace
  )
  SELECT 'VACUUM ' || CASE WHEN is_bloated THEN '' ELSE '(INDEX_CLEANUP OFF) ' END || oid::regclass AS command
  FROM tables WHERE is_bloated OR pg_stat_get_ins_since_vacuum(oid) > 5000
  UNION ALL
  SELECT 'VACUUM (PROCESS_MAIN OFF) ' || oid::regclass FROM tables WHERE is_toast_bloated AND NOT is_bloated
  UNION ALL
  SELECT 'ANALYZE ' || oid::regclass FROM tables WHERE pg_stat_get_mod_since_analyze(oid) > 500 + size / 5
  UNION ALL
  SELECT 'CHECKPOINT' FROM pg_control_checkpoint()
  WHERE pg_current_wal_lsn() - redo_lsn > ${CHECKPOINT_WAL_BYTES}`;

// On a nearly full disk, every deleted row is made reusable at once, and frequent checkpoints let the
// write-ahead log reuse its segments instead of growing.
const LOW_SPACE_COMMANDS_QUERY = sql`
  SELECT 'VACUUM ' || oid::regclass AS command FROM pg_class
  WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
    AND pg_stat_get_dead_tuples(oid) + pg_stat_get_dead_tuples(reltoastrelid) > 0
  UNION ALL
  SELECT 'CHECKPOINT' FROM pg_control_checkpoint() WHERE pg_current_wal_lsn() - redo_lsn > ${2 ** 20}`;

/** Replaces autovacuum and the checkpointer, which PGlite lacks. Queued requests run between the commands. */
export function scheduleMaintenance(pool: ConnectionPool, directory: string, logger: Logger): () => void {
  let isStopped = false;

  async function runMaintenance(): Promise<void> {
    try {
      const { bavail, bsize } = await statfs(directory);
      const commandsQuery = bavail * bsize < LOW_SPACE_BYTES ? LOW_SPACE_COMMANDS_QUERY : DUE_COMMANDS_QUERY;
      for (const { command } of await runStatement<{ command: string }>(pool, commandsQuery)) {
        if (!isStopped) await runStatement(pool, raw(command));
      }
    } catch (error) {
      if (!isStopped) logger.warn({ err: error }, 'Database maintenance failed and will be retried.');
    }
    if (!isStopped) timer.refresh();
  }

  const timer = setTimeout(() => void runMaintenance(), INTERVAL_MS).unref();
  return () => {
    isStopped = true;
    clearTimeout(timer);
  };
}
