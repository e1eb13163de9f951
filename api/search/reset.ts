import { NIL } from 'uuid';
import type { Queryable } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import { ROW_OVERHEAD_BYTES, SEARCH_BATCH_BYTES } from '../history/index.ts';

const CONVERSATIONS_PER_STATEMENT = 200;

/**
 * Deletes the index and adds every swipe with text or files to the backlog. Searches stay complete meanwhile, because
 * they scan the backlog. No other process may use `db`.
 */
export async function resetSearchIndex(db: Queryable): Promise<void> {
  await db.query(
    sql`TRUNCATE search_blocks, search_block_members, search_directories, search_directory_pages, search_backlog`,
  );
  for (let lastId: string = NIL; ;) {
    const conversations = await db.query<{ id: string }>(sql`
      SELECT id FROM conversations WHERE id > ${lastId} ORDER BY id LIMIT ${CONVERSATIONS_PER_STATEMENT}`);
    if (conversations.length === 0) return;
    await db.query(sql`
      INSERT INTO search_backlog (owner_id, newest, id, conversation_id, swipe_ids, bytes)
      SELECT c.owner_id, batch.newest, gen_random_uuid(), c.id, batch.swipe_ids, batch.bytes
      FROM conversations c, LATERAL (
        SELECT max(created_at) AS newest, array_agg(id) AS swipe_ids, sum(bytes) AS bytes
        FROM (
          SELECT s.id, s.bytes, m.created_at, sum(s.bytes) OVER (ORDER BY m.created_at, s.id) AS running_bytes
          FROM messages m, LATERAL (
            SELECT id, octet_length(text) + ${ROW_OVERHEAD_BYTES} + has_files::int * ${SEARCH_BATCH_BYTES} AS bytes
            FROM swipes, LATERAL (
              SELECT layout IS NOT NULL AND EXISTS (SELECT FROM file_uses WHERE swipe_id = id) AS has_files) uses
            WHERE message_id = m.id AND (octet_length(text) > 0 OR has_files) OFFSET 0) s
          WHERE m.conversation_id = c.id) sized
        GROUP BY running_bytes / ${SEARCH_BATCH_BYTES}) batch
      WHERE c.id = ANY (${conversations.map(({ id }) => id)}::uuid[])`);
    lastId = conversations.at(-1)!.id;
  }
}
