// SQL fragments for the bounded reads. A walk takes one message at a time from the path index, sums their
// weights, and stops after the message that exceeds its limit.
import { empty, raw, sql, type Sql } from '../db/sql.ts';
import { JOIN_SELECTED_SWIPE, selectSegment, selectSegmentsAtPositions } from '../history/index.ts';
import { BYTES_PER_WEIGHT, MESSAGE_OVERHEAD_TOKENS, type TokenBudget } from './budget.ts';
import type { PathSpan } from './records.ts';

const BYTES_PER_UNCOUNTED_TOKEN = 4;
const PREFIX_CHARACTERS_PER_TOKEN = 8;

const ROW_COLUMN_NAMES =
  'id segment_id position role name pinned has_turn_context swipe_id streaming bytes tokens pruned_tokens text layout';
/** Supplies the column types for a walk's initial row, which represents no message. */
export const NULL_MESSAGE_ROW = raw('(SELECT (NULL::messages).*) m, (SELECT (NULL::swipes).*) s');

export function listRowColumns(table: string): Sql {
  return raw(`${table}.${ROW_COLUMN_NAMES.replaceAll(' ', `, ${table}.`)}`);
}

export function buildRowColumns({ maxRowBytes, truncatedTokens }: TokenBudget): Sql {
  return sql`
    m.id, m.segment_id, m.position, m.role, m.name, m.pinned, m.context IS NOT NULL AS has_turn_context, s.id AS swipe_id,
    s.status = 'STREAMING' AS streaming, s.bytes, s.tokens, s.pruned_tokens,
    CASE WHEN s.bytes > ${maxRowBytes}::int THEN substr(s.text, 1, ${truncatedTokens * PREFIX_CHARACTERS_PER_TOKEN}::int) ELSE s.text END AS text,
    CASE WHEN s.bytes <= ${maxRowBytes}::int THEN s.layout END AS layout`;
}

/** The minimum weight of swipe `s`, estimated from its size if it has no stored token count. */
export function buildWeightExpression({ maxRowBytes, maxMessageTokens, truncatedTokens }: TokenBudget): Sql {
  const tokens = raw(
    `CASE WHEN s.tokens IS NULL THEN s.bytes / ${BYTES_PER_UNCOUNTED_TOKEN} ELSE s.pruned_tokens END`,
  );
  return sql`${raw(String(MESSAGE_OVERHEAD_TOKENS))} + CASE
    WHEN s.bytes > ${maxRowBytes}::int OR ${tokens} > ${maxMessageTokens}::int THEN ${truncatedTokens}::int
    ELSE greatest(${tokens}, least(s.bytes / ${raw(String(BYTES_PER_WEIGHT))}, ${truncatedTokens}::int)) END`;
}

/** Like `selectSegmentsAtPositions`, for the positions within `span`. */
export function selectSpanSegments(span: PathSpan, selectMaxPosition: (bound: Sql) => Sql): Sql {
  const lastPosition = sql`${span.before - 1}::int`;
  const segments = selectSegmentsAtPositions(span, (bound) =>
    selectMaxPosition(sql`least(${bound}, ${lastPosition})`),
  );
  return sql`SELECT segment_id, least(through, ${lastPosition}) AS through FROM (${segments}) segments`;
}

/** Selects the latest valid checkpoint of `span` that matches `condition`. The search ends at position `after`. */
export function selectLatestCheckpoint(span: PathSpan, after: number, condition: Sql = empty): Sql {
  const { conversationId } = span;
  const selectMaxPosition = (bound: Sql): Sql => sql`
    SELECT position FROM checkpoints
    WHERE conversation_id = ${conversationId} AND position > ${after}::int AND position <= ${bound}
    ORDER BY position DESC LIMIT 1`;
  return sql`
    SELECT found.* FROM (${selectSpanSegments(span, selectMaxPosition)}) chain, LATERAL (
      SELECT id, position, summary, kept_ids AS "keptIds", has_gap AS "hasGap", edited, model, created_at AS "createdAt"
      FROM checkpoints
      WHERE conversation_id = ${conversationId} AND segment_id = chain.segment_id AND position <= chain.through
        AND summary IS NOT NULL AND original_states = '{}' ${condition}
      ORDER BY position DESC, id DESC LIMIT 1) found
    WHERE EXISTS (SELECT FROM checkpoints WHERE conversation_id = ${conversationId})
    LIMIT 1`;
}

/**
 * Builds the CTE `walk`, newest first. At the start of a segment it yields a row with a null id and moves to
 * the parent.
 */
export function buildBackwardWalk(span: PathSpan, after: Sql, budget: TokenBudget, limit: number): Sql {
  return sql`walk AS (
    SELECT ${span.leafId}::int AS next_segment, ${span.before}::int AS below, 0 AS cumulative_weight, ${buildRowColumns(budget)}
    FROM ${NULL_MESSAGE_ROW}
    UNION ALL
    SELECT coalesce(step.segment_id, fork.parent_id), coalesce(step.position, least(walk.below, fork.fork_position + 1)),
      walk.cumulative_weight + coalesce(step.weight, 0), ${listRowColumns('step')}
    FROM walk LEFT JOIN LATERAL (
      SELECT ${buildRowColumns(budget)}, ${buildWeightExpression(budget)} AS weight FROM (
        SELECT * FROM messages
        WHERE conversation_id = ${span.conversationId} AND segment_id = walk.next_segment
          AND position < walk.below AND position > ${after} AND NOT (hidden OR pinned)
        ORDER BY position DESC LIMIT 1) m ${JOIN_SELECTED_SWIPE} OFFSET 0) step ON true
    LEFT JOIN LATERAL (
      SELECT * FROM ${selectSegment(span, sql`walk.next_segment`)} segment WHERE step.id IS NULL OFFSET 0) fork ON true
    WHERE walk.cumulative_weight <= ${limit}::int AND (step.id IS NOT NULL OR fork.fork_position > ${after}))`;
}

export const SELECT_WALKED_ROWS = sql`SELECT ${listRowColumns('walk')}, cumulative_weight FROM walk WHERE id IS NOT NULL`;
