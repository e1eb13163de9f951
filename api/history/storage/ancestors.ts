// Queries for the segments of one path. With the jump pointers of `tree/segment-links.ts`, they reach any
// ancestor in a number of lookups that is logarithmic in the path's segment count.
import { raw, sql, type Sql } from '../../db/sql.ts';

export interface Path {
  conversationId: string | Sql;
  /** The path's last segment. Defaults to that of the active path at the time of the query. */
  leafId?: number | Sql;
}

/** Greater than any message's position. */
export const MAX_POSITION = 2 ** 31 - 1;

/** Both columns strictly decrease from a segment to its parent. */
type SearchColumn = 'fork_position' | 'start_index';

export function selectLeafId({ conversationId, leafId }: Path): Sql {
  return sql`coalesce(${leafId ?? null}::int, (SELECT leaf_id FROM conversations WHERE id = ${conversationId}))`;
}

export function selectSegment({ conversationId }: Path, id: Sql, columns = 'parent_id, fork_position'): Sql {
  return sql`(SELECT ${raw(columns)} FROM segments WHERE conversation_id = ${conversationId} AND id = ${id} LIMIT 1)`;
}

/**
 * Selects segments of `path`, leaf first. `target` is evaluated for each selected segment `child`. The search ends
 * if it is null, and otherwise may skip ancestors whose `column` is at least `target`.
 *
 * `through` is the last position that a segment contributes to the path, and `end_index` the path's length up to
 * there. Both are meaningful only for a segment whose `column` is less than the preceding `target`.
 */
function searchAncestors(path: Path, column: SearchColumn, target: Sql): Sql {
  const columns = 'id, parent_id, fork_position, start_index, message_count, jump_id, jump_length';
  // `jump_length` is a lower bound on the decrease of `column`, which rules out most jumps without a lookup.
  return sql`
    WITH RECURSIVE ancestors AS (
      SELECT *, ${raw(`${MAX_POSITION}`)} AS through, start_index + message_count AS end_index
      FROM ${selectSegment(path, selectLeafId(path), columns)} leaf
      UNION ALL
      SELECT ancestor.*, child.fork_position, child.start_index
      FROM ancestors child, LATERAL (SELECT ${target} AS target OFFSET 0) goal, LATERAL (
        SELECT * FROM ${selectSegment(path, sql`child.jump_id`, columns)} jump
        WHERE child.jump_length > 1 AND child.${raw(column)} - child.jump_length >= goal.target
          AND jump.${raw(column)} >= goal.target
        UNION ALL
        SELECT * FROM ${selectSegment(path, sql`child.parent_id`, columns)} parent WHERE goal.target IS NOT NULL
        LIMIT 1) ancestor)
    SELECT id AS segment_id, fork_position, start_index, message_count, through, end_index FROM ancestors`;
}

/** Selects the last segment of `path` whose `column` is less than `bound`. */
function selectLastSegmentBelow(path: Path, column: SearchColumn, bound: Sql): Sql {
  const target = sql`CASE WHEN child.${raw(column)} >= ${bound} THEN ${bound} END`;
  return sql`(${searchAncestors(path, column, target)} WHERE ${raw(column)} < ${bound} LIMIT 1)`;
}

/** Selects the only segment of `path` that can contribute a message at `position`. */
function selectSegmentAtPosition(path: Path, position: Sql): Sql {
  return selectLastSegmentBelow(path, 'fork_position', position);
}

/** Selects the segment that contributes the message at `index` of `path`, or the leaf if `path` is shorter. */
export function selectSegmentAtIndex(path: Path, index: number): Sql {
  return selectLastSegmentBelow(path, 'start_index', sql`(${index}::bigint + 1)`);
}

/** A condition that is true if the message at `segmentId` and `position` is on `path`. */
export function buildPathCondition(path: Path, segmentId: Sql, position: Sql): Sql {
  return sql`${segmentId} = (
    SELECT segment_id FROM ${selectSegmentAtPosition(path, position)} found WHERE ${position} <= through)`;
}

/**
 * Selects `segment_id` and `through` of the segments of `path` that can contribute one of a set of positions, and of
 * a few others, leaf first. `selectMaxPosition` selects the set's greatest position that is at most `bound`.
 */
export function selectSegmentsAtPositions(path: Path, selectMaxPosition: (bound: Sql) => Sql): Sql {
  return searchAncestors(path, 'fork_position', sql`(${selectMaxPosition(sql`child.fork_position`)})`);
}

/** Returns a `selectMaxPosition` function for the ascending array `positions`. */
export function createArraySearch(positions: Sql): (bound: Sql) => Sql {
  return (bound) => sql`(${positions})[width_bucket(${bound}, ${positions})]`;
}

/** Selects the segments of `path` that contribute messages before `position`, leaf first. */
export function selectSegmentsBefore(path: Path, position: number): Sql {
  const bound = sql`${position - 1}::int`;
  return sql`${searchAncestors(path, 'fork_position', bound)} WHERE fork_position < ${bound}`;
}

/**
 * Selects the segments of `path` that contribute messages after `position`, leaf first. With `limit`, it selects only
 * enough of them for the first `limit` messages.
 */
export function selectSegmentsAfter(path: Path, position: number, limit?: number): Sql {
  const buildTarget = (index: Sql): Sql =>
    sql`CASE WHEN child.fork_position > ${position}::int THEN ${index} END`;
  if (limit === undefined) return searchAncestors(path, 'start_index', buildTarget(raw(`${MAX_POSITION}`)));
  const firstSegment = selectSegmentAtPosition(path, sql`${Math.max(position, 0) + 1}::bigint`);
  const endIndex = sql`(SELECT end_index FROM page_end)`;
  return sql`
    WITH page_end AS MATERIALIZED (SELECT end_index + ${limit}::int AS end_index FROM ${firstSegment} first_segment)
    SELECT * FROM (${searchAncestors(path, 'start_index', buildTarget(endIndex))}) segments
    WHERE start_index < ${endIndex}`;
}
