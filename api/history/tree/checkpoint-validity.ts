// A checkpoint is valid for one path and one selection of swipes. Call these functions before changing a
// message.
import type { Queryable } from '../../db/database.ts';
import { raw, sql, type Sql } from '../../db/sql.ts';
import type { Message } from '../../domain/records.ts';
import { buildPathCondition } from '../storage/ancestors.ts';
import type { ConversationTransaction } from '../storage/conversation-transaction.ts';

export const HIDDEN_STATE = 'hidden';
/** A `original_states` value that equals no message state, so its checkpoint never becomes valid again. */
export const RETIRED_STATE = 'retired';
/** The state of message `m` that a summary depends on: its selected swipe's id, or `HIDDEN_STATE`. */
const CURRENT_STATE = raw(`CASE WHEN m.hidden THEN '${HIDDEN_STATE}' ELSE m.selected_swipe_id::text END`);
/** The state of message `m` when the checkpoint was created. */
const ORIGINAL_STATE = sql`(SELECT coalesce(original_states ->> m.id::text, ${CURRENT_STATE}) FROM m)`;
const COVERING_IDS = raw('ARRAY(SELECT id FROM covering)');

/** Returns the CTEs `m`, which is message `messageId`, and `covering`, the checkpoints whose paths include it. */
function buildCoveringCtes(conversationId: string, messageId: string): Sql {
  const path = { conversationId, leafId: sql`checkpoint.segment_id` };
  return sql`
    WITH m AS MATERIALIZED (
      SELECT id, segment_id, position, hidden, selected_swipe_id FROM messages WHERE id = ${messageId}
    ), covering AS (
      SELECT id FROM checkpoints checkpoint
      WHERE conversation_id = ${conversationId} AND position >= (SELECT position FROM m)
        AND ${buildPathCondition(path, sql`(SELECT segment_id FROM m)`, sql`(SELECT position FROM m)`)})`;
}

/**
 * Deactivates the checkpoints that cover `changed`, if its selected swipe or `hidden` flag changed. Each
 * records the message's original state, and is valid again once all covered messages have their original
 * states.
 */
export function suspendCheckpoints(conversationTx: ConversationTransaction, changed: Message): void {
  const state = changed.hidden ? HIDDEN_STATE : changed.selectedSwipe.id;
  conversationTx.tx.write(sql`
    ${buildCoveringCtes(conversationTx.conversation.id, changed.id)}
    UPDATE checkpoints SET original_states = CASE
      WHEN ${ORIGINAL_STATE} = ${state} THEN original_states - ${changed.id}::text
      ELSE original_states || jsonb_build_object(${changed.id}::text, ${ORIGINAL_STATE}) END
    WHERE id = ANY (${COVERING_IDS}) AND (SELECT ${CURRENT_STATE} FROM m) <> ${state}`);
}

/**
 * Permanently invalidates the checkpoints that cover `messageId`: all of them, or only those made from
 * `swipeId`. Generated ones are deleted. Edited ones contain the user's text, so they are marked `RETIRED_STATE`.
 */
export function deleteCoveringCheckpoints(
  conversationTx: ConversationTransaction,
  messageId: string,
  swipeId?: string,
): void {
  const isAffected = sql`id = ANY (${COVERING_IDS}) AND ${ORIGINAL_STATE} = coalesce(${swipeId ?? null}::text, ${ORIGINAL_STATE})`;
  conversationTx.tx.write(sql`
    ${buildCoveringCtes(conversationTx.conversation.id, messageId)},
      retired AS (
        UPDATE checkpoints SET original_states = jsonb_build_object(${messageId}::text, ${RETIRED_STATE}::text)
        WHERE edited AND ${isAffected})
    DELETE FROM checkpoints WHERE NOT edited AND ${isAffected}`);
}

/** Returns true if a valid checkpoint with an edited summary covers `message`, on any branch. */
export async function isInEditedSummary(db: Queryable, message: Message): Promise<boolean> {
  const rows = await db.query(sql`
    ${buildCoveringCtes(message.conversationId, message.id)}
    SELECT 1 FROM checkpoints WHERE id = ANY (${COVERING_IDS}) AND edited AND original_states = '{}' LIMIT 1`);
  return rows.length > 0;
}

/** False if no checkpoint can cover message `m`. It costs a fraction of `suspendCheckpoints`. */
export const MAY_BE_SUMMARISED = raw(
  'EXISTS (SELECT FROM checkpoints WHERE conversation_id = m.conversation_id AND position >= m.position)',
);
