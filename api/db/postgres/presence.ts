// Every process that has the database open holds a shared advisory lock. A restore takes it exclusively.
import type pg from 'pg';
import { OperatorError } from '../../lib/errors.ts';

const LOCK_KEYS = `72707370, (SELECT oid::int FROM pg_namespace WHERE nspname = current_schema())`;

/** The lock is held until `client` disconnects. */
export async function acquireSharedDatabaseLock(client: pg.ClientBase): Promise<void> {
  const { rowCount } = await client.query(`SELECT WHERE pg_try_advisory_lock_shared(${LOCK_KEYS})`);
  if (rowCount === 0)
    throw new OperatorError('A backup is being restored into the database. Wait for it to end.');
}

export async function tryAcquireExclusiveDatabaseLock(client: pg.ClientBase): Promise<boolean> {
  return (await client.query(`SELECT WHERE pg_try_advisory_lock(${LOCK_KEYS})`)).rowCount === 1;
}
