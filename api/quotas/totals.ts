// A user's storage is a row of `storage_totals`, plus the rows of `storage_changes` that are not merged yet, plus the
// recent changes to conversations. A read adds up all three, so it is exact, and no writer locks the total.
import type { Database, Queryable } from '../db/database.ts';
import { sql } from '../db/sql.ts';

const CHANGES_PER_MERGE = 1000;

/** Merges one batch of changes into the totals. Returns true if there may be more. */
export function mergeStorageChanges(db: Database): Promise<boolean> {
  return db.transaction(async (tx) => {
    const totals = await tx.query<{ userId: string; changeCount: number }>(sql`
      WITH removed AS (
        DELETE FROM storage_changes WHERE ctid = ANY (ARRAY(
          SELECT ctid FROM storage_changes ORDER BY user_id LIMIT ${CHANGES_PER_MERGE} FOR UPDATE SKIP LOCKED))
        RETURNING *)
      INSERT INTO storage_totals AS t (user_id, bytes, conversation_count)
      SELECT user_id, sum(bytes), sum(conversation_count) FROM removed GROUP BY user_id ORDER BY user_id
      ON CONFLICT (user_id) DO UPDATE
      SET bytes = t.bytes + excluded.bytes, conversation_count = t.conversation_count + excluded.conversation_count
      RETURNING user_id, (SELECT count(*) FROM removed) AS change_count`);
    if (totals.length === 0) return false;
    // This also removes the total of a deleted user.
    tx.write(sql`
      DELETE FROM storage_totals
      WHERE user_id = ANY (${totals.map(({ userId }) => userId)}::uuid[]) AND bytes = 0 AND conversation_count = 0`);
    return totals[0]!.changeCount === CHANGES_PER_MERGE;
  });
}

/** Recomputes the totals of storage and of usage. No other process may use `db`. */
export async function computeTotals(db: Queryable): Promise<void> {
  await db.query(sql`SELECT FROM compute_totals()`);
}
