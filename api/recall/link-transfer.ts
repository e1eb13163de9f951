// Exports the recall links of a conversation's replies, and imports them under new ids.
import type { Queryable, Transaction } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import type { MessageIdResolver, PortableMessage } from '../domain/conversation-tree.ts';
import type { Message } from '../domain/records.ts';

/** The ids of the recalled messages, by the id of the swipe that they were recalled for. */
type LinksBySwipeId = Record<string, string[]>;

export type WithRecallLinks<Item> = Item & { recallLinks?: LinksBySwipeId | null };

const MESSAGES_PER_READ = 500;

/** Reads the links of `first` and of the messages that follow it, by message id. */
async function readLinkBatch(db: Queryable, first: Message): Promise<Map<string, LinksBySwipeId | null>> {
  const rows = await db.query<{ id: string; links: LinksBySwipeId | null }>(sql`
    SELECT id, CASE WHEN role = 'ASSISTANT' THEN (
      SELECT json_object_agg(s.id, link.message_ids)
      FROM swipes s, LATERAL (SELECT message_ids FROM recall_links WHERE swipe_id = s.id LIMIT 1) link
      WHERE s.message_id = m.id) END AS links
    FROM messages m
    WHERE conversation_id = ${first.conversationId} AND (segment_id, position) >= (${first.segmentId}, ${first.position})
    ORDER BY segment_id, position LIMIT ${MESSAGES_PER_READ}`);
  return new Map(rows.map(({ id, links }) => [id, links]));
}

/** `messages` should be ordered by segment and position, so that one query serves many of them. */
export async function* withRecallLinks<Item extends Message>(
  db: Queryable,
  messages: AsyncIterable<Item>,
): AsyncGenerator<WithRecallLinks<Item>> {
  let batch = new Map<string, LinksBySwipeId | null>();
  for await (const message of messages) {
    if (!batch.has(message.id)) batch = await readLinkBatch(db, message);
    yield { ...message, recallLinks: batch.get(message.id) };
  }
}

/**
 * Stores the links of imported `swipes`, which must be stored, in order, from the index `firstSwipeIndex` of the
 * message `id`. Links to messages that are not in the file are dropped.
 */
export function insertImportedRecallLinks(
  tx: Transaction,
  { id, swipes }: { id: string } & Pick<PortableMessage, 'swipes'>,
  resolveId: MessageIdResolver,
  firstSwipeIndex = 0,
): void {
  for (const [offset, { recalledMessageIds }] of swipes.entries()) {
    const messageIds = [...new Set(recalledMessageIds)].flatMap((sourceId) => resolveId(sourceId) ?? []);
    if (messageIds.length === 0) continue;
    tx.write(sql`
      INSERT INTO recall_links (swipe_id, conversation_id, message_ids)
      SELECT id, conversation_id, ${messageIds}::uuid[] FROM swipes
      WHERE message_id = ${id} AND index = ${firstSwipeIndex + offset}`);
  }
}
