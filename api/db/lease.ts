// SQL fragments for leases. A leased row has `run_id`, which identifies the holder, and `lease_until`; both
// are null when it is released. Times come from the database's clock, so instances need no synchronisation.
import { raw, sql, type Sql } from './sql.ts';

/**
 * Returns the expression for the end of a lease. With `start` set to `'transaction'`, the time that the
 * transaction has already taken counts toward `durationSeconds`.
 */
export function buildLeaseExpiry(durationSeconds: number, start: 'evaluation' | 'transaction'): Sql {
  const clock = start === 'evaluation' ? 'clock_timestamp()' : 'now()';
  return raw(`${clock} + interval '${durationSeconds} seconds'`);
}

/** Returns the assignments that give the lease to `runId`. */
export function buildLeaseClaim(runId: string, expiry: Sql): Sql {
  return sql`run_id = ${runId}, lease_until = ${expiry}`;
}

/** The assignments that release a lease. */
export const LEASE_RELEASE = raw('run_id = NULL, lease_until = NULL');

/** Returns the condition that the lease on row `alias` is released or expired. */
export function buildUnleasedCondition(alias: string): Sql {
  return raw(`(${alias}.lease_until IS NULL OR ${alias}.lease_until < now())`);
}
