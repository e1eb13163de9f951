import type { Queryable } from '../db/database.ts';
import { empty, sql, type Sql } from '../db/sql.ts';
import {
  createArraySearch,
  JOIN_SELECTED_SWIPE,
  joinById,
  selectPinnedMessages,
  selectSegmentsAfter,
} from '../history/index.ts';
import type { TokenBudget } from './budget.ts';
import type { Checkpoint, ContextRow, PathSpan } from './records.ts';
import {
  buildBackwardWalk,
  buildRowColumns,
  buildWeightExpression,
  listRowColumns,
  NULL_MESSAGE_ROW,
  SELECT_WALKED_ROWS,
  selectLatestCheckpoint,
  selectSpanSegments,
} from './walk.ts';

function sortNewestFirst(rows: ContextRow[]): ContextRow[] {
  return rows.sort((a, b) => b.position - a.position);
}

function selectPinnedRows(span: PathSpan, budget: TokenBudget): Sql {
  const positions = sql`(SELECT positions FROM pin_positions)`;
  return sql`(
    WITH pins AS MATERIALIZED (${selectPinnedMessages(span.conversationId)}),
      pin_positions AS MATERIALIZED (SELECT array_agg(position ORDER BY position) AS positions FROM pins),
      chain AS MATERIALIZED (${selectSpanSegments(span, createArraySearch(positions))})
    SELECT ${buildRowColumns(budget)}, NULL::int AS cumulative_weight FROM (
      SELECT * FROM pins pin
      WHERE NOT hidden AND position <= (SELECT through FROM chain WHERE segment_id = pin.segment_id LIMIT 1)
      OFFSET 0) m ${JOIN_SELECTED_SWIPE})`;
}

export function readPinnedRows(db: Queryable, span: PathSpan, budget: TokenBudget): Promise<ContextRow[]> {
  return db.query<ContextRow>(selectPinnedRows(span, budget));
}

export interface ContextRows {
  checkpoint: Checkpoint | null;
  /** The pinned messages and those in the checkpoint's `keptIds`, newest first. */
  retained: ContextRow[];
  /** The other messages after the checkpoint, newest first, including the first that exceeds the budget. */
  recent: ContextRow[];
}

/** The result has one row for each message, and one with null message columns for the checkpoint. */
type MessageOrCheckpointRow =
  (ContextRow & { checkpoint: null }) | (Record<keyof ContextRow, null> & { checkpoint: Checkpoint });

/** Uses one statement, for a single round trip and a consistent snapshot. */
export async function readContextRows(
  db: Queryable,
  span: PathSpan,
  budget: TokenBudget,
): Promise<ContextRows> {
  const resultRows = await db.query<MessageOrCheckpointRow>(sql`
    WITH RECURSIVE checkpoint AS MATERIALIZED (${selectLatestCheckpoint(span, 0)}),
      ${buildBackwardWalk(span, sql`(SELECT coalesce(max(position), 0) FROM checkpoint)`, budget, budget.tokens)}
    SELECT to_json(checkpoint) AS checkpoint, found.* FROM checkpoint FULL JOIN (
      SELECT ${buildRowColumns(budget)}, NULL::int AS cumulative_weight
      FROM (SELECT unnest("keptIds") FROM checkpoint) kept (id) ${joinById('messages', 'm', 'kept.id')} ${JOIN_SELECTED_SWIPE}
      WHERE NOT (m.hidden OR m.pinned)
      UNION ALL
      ${selectPinnedRows(span, budget)}
      UNION ALL ${SELECT_WALKED_ROWS}) found ON false`);
  const rows = sortNewestFirst(resultRows.filter((row) => row.id !== null));
  return {
    checkpoint: resultRows.find(({ id }) => id === null)?.checkpoint ?? null,
    retained: rows.filter(({ cumulativeWeight }) => cumulativeWeight === null),
    recent: rows.filter(({ cumulativeWeight }) => cumulativeWeight !== null),
  };
}

/** Continues `ContextRows.recent` when overestimated weights ended that read too early. */
export async function readOlderRows(
  db: Queryable,
  span: PathSpan,
  after: number,
  budget: TokenBudget,
  limit: number,
): Promise<ContextRow[]> {
  const walk = buildBackwardWalk(span, sql`${after}::int`, budget, limit);
  return sortNewestFirst(await db.query<ContextRow>(sql`WITH RECURSIVE ${walk} ${SELECT_WALKED_ROWS}`));
}

/** Returns the position of the newest message after `after` whose cumulative weight exceeds `limit`, if any. */
export async function findPositionBeyondTokenLimit(
  db: Queryable,
  span: PathSpan,
  after: number,
  budget: TokenBudget,
  limit: number,
): Promise<number | undefined> {
  const [row] = await db.query<{ position: number }>(sql`
    WITH RECURSIVE ${buildBackwardWalk(span, sql`${after}::int`, budget, limit)}
    SELECT position FROM walk WHERE cumulative_weight > ${limit}::int`);
  return row?.position;
}

async function readLatestCheckpoint(
  db: Queryable,
  span: PathSpan,
  after: number,
  condition: Sql,
): Promise<Checkpoint | null> {
  const [row] = await db.query<{ checkpoint: Checkpoint }>(sql`
    SELECT to_json(checkpoint) AS checkpoint FROM (${selectLatestCheckpoint(span, after, condition)}) checkpoint`);
  return row?.checkpoint ?? null;
}

export function readCheckpoint(
  db: Queryable,
  span: PathSpan,
  { withoutGap = false } = {},
): Promise<Checkpoint | null> {
  return readLatestCheckpoint(db, span, 0, withoutGap ? sql`AND NOT has_gap` : empty);
}

/** Reads the latest valid checkpoint after position `after` that has an edited summary. */
export function readEditedCheckpoint(
  db: Queryable,
  span: PathSpan,
  after: number,
): Promise<Checkpoint | null> {
  return readLatestCheckpoint(db, span, after, sql`AND edited AND position > ${after}::int`);
}

/** Reads the messages after position `after`, oldest first, including the first that exceeds `limit`. */
export function readRowsToSummarise(
  db: Queryable,
  span: PathSpan,
  after: number,
  budget: TokenBudget,
  limit: number,
): Promise<ContextRow[]> {
  return db.query<ContextRow>(sql`
    WITH RECURSIVE links AS MATERIALIZED (
        SELECT array_agg(segment_id ORDER BY through) AS segments,
          array_agg(least(through, ${span.before - 1}::int) ORDER BY through) AS ends
        FROM (${selectSegmentsAfter(span, after)}) chain),
      walk AS (
        SELECT 1 AS link, ${after}::int AS above, 0 AS cumulative_weight, ${buildRowColumns(budget)}
        FROM ${NULL_MESSAGE_ROW}
        UNION ALL
        SELECT walk.link + (step.id IS NULL)::int, coalesce(step.position, walk.above),
          walk.cumulative_weight + coalesce(step.weight, 0), ${listRowColumns('step')}
        FROM walk LEFT JOIN LATERAL (
          SELECT ${buildRowColumns(budget)}, ${buildWeightExpression(budget)} AS weight FROM (
            SELECT * FROM messages
            WHERE conversation_id = ${span.conversationId} AND segment_id = (SELECT segments FROM links)[walk.link]
              AND position > walk.above AND position <= (SELECT ends FROM links)[walk.link] AND NOT hidden
            ORDER BY position LIMIT 1) m ${JOIN_SELECTED_SWIPE} OFFSET 0) step ON true
        WHERE walk.cumulative_weight <= ${limit}::int AND walk.link <= (SELECT cardinality(segments) FROM links))
    ${SELECT_WALKED_ROWS} ORDER BY position`);
}
