import { createBatchRunner } from '../../db/batch-loader.ts';
import { buildRowTable, type Columns } from '../../db/columns.ts';
import type { Database } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';

export interface SwipeTokenCount {
  swipeId: string;
  /** The size of the content that was counted. */
  bytes: number;
  tokens: number;
  /** The count with long tool outputs replaced by stubs. */
  prunedTokens: number;
}

const TOKEN_COUNT_COLUMNS: Columns<SwipeTokenCount> = {
  id: ['uuid', ({ swipeId }) => swipeId],
  bytes: ['int', ({ bytes }) => bytes],
  tokens: ['int', ({ tokens }) => tokens],
  pruned_tokens: ['int', ({ prunedTokens }) => prunedTokens],
};

const saveInBatch = createBatchRunner(async (db, lists: readonly SwipeTokenCount[][]) => {
  await db.transaction(async (tx) => {
    // A count that is lost in a crash is recomputed, so the commit need not be durable.
    tx.write(sql`SET LOCAL synchronous_commit = off`);
    tx.write(sql`
      WITH locked AS MATERIALIZED (
        SELECT given.* FROM ${buildRowTable('given', TOKEN_COUNT_COLUMNS, lists.flat())}, LATERAL (
          SELECT FROM swipes WHERE id = given.id AND bytes = given.bytes AND status <> 'STREAMING'
          FOR NO KEY UPDATE SKIP LOCKED) s),
      counts AS MATERIALIZED (SELECT jsonb_object_agg(id, ARRAY[tokens, pruned_tokens]) AS by_id FROM locked)
      UPDATE swipes SET
        tokens = ((SELECT by_id FROM counts) -> id::text -> 0)::int,
        pruned_tokens = ((SELECT by_id FROM counts) -> id::text -> 1)::int
      WHERE id = ANY (ARRAY(SELECT id FROM locked))`);
  });
  return lists.map(() => undefined);
});

/**
 * Caches `counts` on their swipes, without the conversation lock or an event. Skips a swipe that is
 * locked, is streaming, or no longer has the counted size.
 */
export async function updateSwipeTokenCounts(db: Database, counts: SwipeTokenCount[]): Promise<void> {
  if (counts.length > 0) await saveInBatch(db, counts);
}
