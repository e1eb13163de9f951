// Data that is derived from a conversation is updated in the background, so that a write pays nothing for it.
// Until then, a generated column marks the conversation, and readers use its row instead.
import { raw, sql, type Sql } from '../../db/sql.ts';

/** A conversation that was updated more recently will probably be updated again. */
const MIN_IDLE_TIME = raw(`interval '10 seconds'`);

/** Selects and locks up to `limit` idle conversations in which `markerColumn` is not null. It waits for no lock. */
export function selectIdleConversations(
  markerColumn: 'uncounted_user_id' | 'unindexed_owner_id',
  columns: Sql,
  limit: number,
): Sql {
  return sql`
    SELECT ${columns} FROM conversations
    WHERE ${raw(markerColumn)} IS NOT NULL AND state <> 'FORKING'
      AND updated_at NOT BETWEEN now() - ${MIN_IDLE_TIME} AND now() + ${MIN_IDLE_TIME}
    ORDER BY ${raw(markerColumn)} LIMIT ${limit} FOR NO KEY UPDATE SKIP LOCKED`;
}
