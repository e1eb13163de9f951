// Exports checkpoints with their conversation, and imports them under new ids.
import { v7 } from 'uuid';
import type { Queryable, Transaction } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import type { MessageIdResolver, TreeCheckpoint } from '../domain/conversation-tree.ts';
import { HIDDEN_STATE, RETIRED_STATE, type MessageWithParent } from '../history/index.ts';
import { sanitizeForPostgres } from '../lib/text.ts';

export type MessageWithCheckpoints = MessageWithParent & { checkpoints?: TreeCheckpoint[] };

/**
 * Attaches to each message the checkpoints that end at it, oldest first. Retired checkpoints are attached to
 * the first message, because the message at which they end may have been deleted.
 */
export async function* withCheckpoints(
  db: Queryable,
  conversationId: string,
  messages: AsyncIterable<MessageWithParent>,
): AsyncGenerator<MessageWithCheckpoints> {
  const finishedCheckpoints = sql`checkpoints WHERE conversation_id = ${conversationId} AND summary IS NOT NULL`;
  const isRetired = sql`EXISTS (SELECT FROM jsonb_each_text(original_states) WHERE value = ${RETIRED_STATE})`;
  const [active, retired] = await Promise.all([
    db.query<{ position: number }>(sql`SELECT position FROM ${finishedCheckpoints} AND NOT ${isRetired}`),
    db.query<Omit<TreeCheckpoint, 'keptIds' | 'departures'>>(
      sql`SELECT summary, has_gap, edited, model, created_at FROM ${finishedCheckpoints} AND ${isRetired} ORDER BY id`,
    ),
  ]);
  const endPositions = new Set(active.map(({ position }) => position));
  for await (const message of messages) {
    const checkpoints = endPositions.has(message.position)
      ? await db.query<TreeCheckpoint>(sql`
          SELECT summary, kept_ids::text[], has_gap, edited, model, created_at, (
            SELECT coalesce(jsonb_object_agg(key, coalesce(
              (SELECT to_jsonb(index) FROM swipes WHERE id = nullif(value, ${HIDDEN_STATE})::uuid),
              to_jsonb(${HIDDEN_STATE}::text))), '{}')
            FROM jsonb_each_text(original_states)) AS departures
          FROM ${finishedCheckpoints} AND position = ${message.position} AND NOT ${isRetired} ORDER BY id`)
      : [];
    for (const checkpoint of retired.splice(0))
      checkpoints.push({ ...checkpoint, keptIds: [], departures: { [message.id]: RETIRED_STATE } });
    yield { ...message, checkpoints: checkpoints.length > 0 ? checkpoints : undefined };
  }
}

/** Stores an imported `checkpoint` that ends at `messageId`. The messages that it covers must be stored. */
export function insertImportedCheckpoint(
  tx: Transaction,
  messageId: string,
  checkpoint: TreeCheckpoint,
  resolveId: MessageIdResolver,
): void {
  const { summary, hasGap, edited, model, createdAt } = checkpoint;
  const keptIds = [...new Set(checkpoint.keptIds)].flatMap((id) => resolveId(id) ?? []);
  const originalStates = Object.entries(checkpoint.departures).map(([id, originalState]) => [
    resolveId(id),
    originalState,
  ]);
  // The checkpoint depends on a message that is missing from the file, so it could never become valid.
  if (originalStates.some(([id]) => !id)) return;
  tx.write(sql`
    INSERT INTO checkpoints
      (id, conversation_id, segment_id, position, summary, kept_ids, has_gap, edited, model, created_at, original_states)
    SELECT ${v7()}, conversation_id, segment_id, position, ${sanitizeForPostgres(summary)}, ${keptIds}::uuid[], ${hasGap},
      ${edited}, ${sanitizeForPostgres(model)}, coalesce(${createdAt ?? null}, created_at), (
        SELECT coalesce(jsonb_object_agg(key, coalesce(
          (SELECT id::text FROM swipes WHERE message_id = key::uuid AND index::text = value),
          CASE value WHEN ${RETIRED_STATE} THEN value ELSE ${HIDDEN_STATE} END)), '{}')
        FROM jsonb_each_text(${JSON.stringify(Object.fromEntries(originalStates))}::jsonb))
    FROM messages WHERE id = ${messageId}`);
}
