import type { Database } from '../../api/db/database.ts';
import { raw, sql } from '../../api/db/sql.ts';

/**
 * Recreates the indexes of `tables` in reverse order. The planner breaks a tie between two indexes by their
 * object ids, which a restore through `pg_dump` assigns in another order than the migrations do.
 */
export async function reverseIndexOrder(db: Database, tables: string[]) {
  const indexes = await db.query<{ name: string }>(sql`
    SELECT indexrelid::regclass::text AS name FROM pg_index
    WHERE indrelid = ANY (${tables}::regclass[]) ORDER BY indexrelid DESC`);
  // Only a concurrent rebuild assigns a new object id.
  for (const { name } of indexes) await db.query(raw(`REINDEX INDEX CONCURRENTLY ${name}`));
}
