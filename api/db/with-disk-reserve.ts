import type { Database, TransactionOptions, TransactionWork } from './database.ts';
import { DiskFullError } from './errors.ts';

async function runWithDiskReserve<Result>(
  db: Database,
  work: TransactionWork<Result>,
  options?: TransactionOptions,
): Promise<Result> {
  const { unlockDiskReserve } = db;
  try {
    return await db.transaction(work, options);
  } catch (error) {
    if (!(error instanceof DiskFullError) || !unlockDiskReserve) throw error;
  }
  let relock: (() => void) | undefined;
  return db
    .transaction((tx) => {
      // Unlocked only while this transaction holds the single connection.
      relock ??= unlockDiskReserve();
      return work(tx);
    })
    .finally(() => relock?.());
}

/**
 * The same database, except that a transaction that fails on a full disk runs again with access to the embedded
 * database's disk reserve. For work that rewrites content without adding any: ending a reply, and deleting.
 */
export function withDiskReserve(db: Database): Database {
  return { ...db, transaction: (work, options) => runWithDiskReserve(db, work, options) };
}
