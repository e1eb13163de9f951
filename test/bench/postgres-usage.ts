import { queryAt } from '../support/postgres-cluster.ts';
import { readTreeCpuMs } from './measure.ts';

/** Returns the cumulative CPU time and write-ahead log size of the local cluster that serves `databaseUrl`. */
export async function readPostgresUsage(databaseUrl: string) {
  const [{ pidFile, walBytes }] = await queryAt(
    databaseUrl,
    `SELECT pg_read_file('postmaster.pid') AS "pidFile", pg_current_wal_insert_lsn() - '0/0' AS "walBytes"`,
  );
  return { cpuMs: readTreeCpuMs(Number.parseInt(pidFile)), walBytes: Number(walBytes) };
}
