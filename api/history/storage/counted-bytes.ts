import type { Database } from '../../db/database.ts';
import { raw, sql } from '../../db/sql.ts';
import { COUNTS_AGAINST_QUOTA } from '../../quotas/measures.ts';
import { selectIdleConversations } from './idle-conversations.ts';

const CONVERSATIONS_PER_BATCH = 50;

/** Moves the size changes of one batch of conversations to `storage_changes`. Returns true if there may be more. */
export async function countConversationBatch(db: Database): Promise<boolean> {
  const columns = raw('id, uncounted_user_id AS user_id, counted_bytes AS old_bytes');
  const changes = await db.query(sql`
    WITH batch AS (${selectIdleConversations('uncounted_user_id', columns, CONVERSATIONS_PER_BATCH)}),
    counted AS (
      UPDATE conversations SET counted_bytes = CASE WHEN ${COUNTS_AGAINST_QUOTA} THEN bytes END
      WHERE id = ANY (ARRAY(SELECT id FROM batch)) RETURNING id, counted_bytes AS new_bytes)
    INSERT INTO storage_changes (user_id, bytes, conversation_count)
    SELECT user_id, coalesce(new_bytes, 0) - coalesce(old_bytes, 0), num_nonnulls(new_bytes) - num_nonnulls(old_bytes)
    FROM batch JOIN counted USING (id) RETURNING 1`);
  return changes.length === CONVERSATIONS_PER_BATCH;
}
