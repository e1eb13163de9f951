import type { Database } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import type { Message } from '../../generated/client.ts';

const IDS_PER_QUERY = 2000;

type StoredMessage = Pick<Message, 'id' | 'conversationId' | 'createdAt' | 'swipeCount'>;

/** Yields the messages that have one of `ids`, in no order. */
export async function* readStoredMessages(db: Database, ids: string[]): AsyncGenerator<StoredMessage> {
  for (let start = 0; start < ids.length; start += IDS_PER_QUERY)
    yield* await db.query<StoredMessage>(sql`
      SELECT id, conversation_id, created_at, swipe_count FROM messages
      WHERE id = ANY (${ids.slice(start, start + IDS_PER_QUERY)}::uuid[])`);
}
