// Column lists and row conversions. They use the aliases `c` (conversations), `m` (messages) and `s`
// (swipes).
import { raw, sql, type Sql } from '../../db/sql.ts';
import type { Message, Swipe } from '../../domain/records.ts';
import { appendChunks, unpackParts, type PartLayout, type TextChunk } from '../../domain/swipe-content.ts';

/** A conversation that is not live is treated as nonexistent. */
export const IS_LIVE = raw(`c.state = 'LIVE'`);

/**
 * Selects the chunks of swipe `s` that match `where` as a JSON array, merged into one `TextChunk` for each
 * part.
 */
export function selectSwipeChunks(where: Sql): Sql {
  return sql`(
    SELECT json_agg(chunk ORDER BY part) FROM (
      SELECT part, min(start) AS start, bool_or(reasoning) AS reasoning, string_agg(text, '' ORDER BY start) AS text
      FROM chunks WHERE swipe_id = s.id AND ${where} GROUP BY part) chunk)`;
}

/** All columns of a `SwipeRow` except `text` and `layout`. */
export const SWIPE_DETAIL_COLUMNS = sql`
  s.id, s.conversation_id, s.message_id, s.number, s.index, s.status, s.label, s.model,
  s.assistant_id, s.assistant_revision,
  s.finish_reason, s.error, s.input_tokens, s.output_tokens, s.cached_input_tokens, s.cache_write_tokens,
  s.reasoning_tokens, s.unapplied_settings, s.context_reduction_cause, s.has_structured_output, s.duration_ms,
  s.rating, s.rating_comment, s.rated_at,
  s.metadata, s.created_at, CASE WHEN s.status = 'STREAMING' THEN ${selectSwipeChunks(raw('true'))} END AS chunks`;

export const SWIPE_COLUMNS = sql`${SWIPE_DETAIL_COLUMNS}, s.text, s.layout`;

export interface SwipeRow extends Omit<Swipe, 'parts'> {
  text: string;
  layout: PartLayout | null;
  chunks: TextChunk[] | null;
}

export function toSwipe(row: SwipeRow): Swipe {
  const storedParts = unpackParts(row.text, row.layout);
  return {
    id: row.id,
    conversationId: row.conversationId,
    messageId: row.messageId,
    number: row.number,
    index: row.index,
    status: row.status,
    label: row.label,
    rating: row.rating,
    ratingComment: row.ratingComment,
    ratedAt: row.ratedAt,
    parts: row.chunks ? appendChunks(storedParts, row.chunks) : storedParts,
    model: row.model,
    assistantId: row.assistantId,
    assistantRevision: row.assistantRevision,
    finishReason: row.finishReason,
    error: row.error,
    inputTokens: row.inputTokens,
    outputTokens: row.outputTokens,
    cachedInputTokens: row.cachedInputTokens,
    cacheWriteTokens: row.cacheWriteTokens,
    reasoningTokens: row.reasoningTokens,
    unappliedSettings: row.unappliedSettings,
    contextReductionCause: row.contextReductionCause,
    hasStructuredOutput: row.hasStructuredOutput,
    durationMs: row.durationMs,
    metadata: row.metadata,
    createdAt: row.createdAt,
  };
}

const MESSAGE_TABLE_COLUMNS = raw(`
  m.segment_id, m.position, m.role, m.name, m.source, m.swipe_count, m.next_swipe_number, m.branch_index,
  m.branch_count, m.pinned, m.hidden, m.metadata AS message_metadata, m.created_at AS message_created_at`);

/** A message is always read together with its selected swipe. */
export const MESSAGE_COLUMNS = sql`${MESSAGE_TABLE_COLUMNS}, ${SWIPE_COLUMNS}`;

/** Joins `table` by primary key. `LIMIT 1` forces the planner to use one index lookup for each row. */
export function joinById(table: string, alias: string, id: string): Sql {
  return raw(`CROSS JOIN LATERAL (SELECT * FROM ${table} WHERE id = ${id} LIMIT 1) ${alias}`);
}

export const JOIN_SELECTED_SWIPE = joinById('swipes', 's', 'm.selected_swipe_id');

export interface MessageRow extends SwipeRow, Omit<Message, 'selectedSwipe'> {
  messageMetadata: Message['metadata'];
  messageCreatedAt: Date;
}

export function toMessage(row: MessageRow): Message {
  return {
    id: row.messageId,
    conversationId: row.conversationId,
    segmentId: row.segmentId,
    position: row.position,
    role: row.role,
    name: row.name,
    source: row.source,
    selectedSwipe: toSwipe(row),
    swipeCount: row.swipeCount,
    nextSwipeNumber: row.nextSwipeNumber,
    branchIndex: row.branchIndex,
    branchCount: row.branchCount,
    pinned: row.pinned,
    hidden: row.hidden,
    metadata: row.messageMetadata,
    createdAt: row.messageCreatedAt,
  };
}

/** Selects the `messages` rows whose ids `keys` selects, by primary key and in unspecified order. */
export function selectMessagesById(keys: Sql): Sql {
  return sql`SELECT m.* FROM (${keys}) keys (id) ${joinById('messages', 'm', 'keys.id')}`;
}

/** Selects a `MessageRow` for each row of `messages`. */
export function selectWithSwipes(messages: Sql, swipeColumns = SWIPE_COLUMNS): Sql {
  return sql`SELECT ${MESSAGE_TABLE_COLUMNS}, ${swipeColumns} FROM (${messages}) m ${JOIN_SELECTED_SWIPE}`;
}

/** Selects a `MessageRow` for each id that `keys` selects, in unspecified order. */
export function selectMessages(keys: Sql): Sql {
  return selectWithSwipes(selectMessagesById(keys));
}
