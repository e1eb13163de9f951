// Implements `SegmentTree.findLastActiveLeaf` without loading the tree.
import type { Queryable } from '../../db/database.ts';
import { raw, sql } from '../../db/sql.ts';
import type { Conversation, Message } from '../../domain/records.ts';
import { buildPathCondition, selectSegment } from '../storage/ancestors.ts';
import type { LinkedSegment } from './segment-links.ts';
import { SegmentTree } from './segment-tree.ts';
import { SEGMENT_COLUMNS, selectChildSegments, selectSegmentsByActivation } from './segments.ts';

type Target = Pick<Message, 'segmentId' | 'position'>;

const MAX_SMALL_SUBTREE_SIZE = 8;
const MAX_RECENT_CANDIDATES = 32;

/** Reads up to `limit` of the segments that are on a path through `target`. */
function readSubtree(
  db: Queryable,
  conversationId: string,
  { segmentId, position }: Target,
  limit: number | null,
): Promise<LinkedSegment[]> {
  const children = selectChildSegments(
    conversationId,
    sql`subtree.id`,
    sql`fork_position >= ${position}`,
    limit,
  );
  return db.query<LinkedSegment>(sql`
    WITH RECURSIVE subtree AS (
      ${selectSegment({ conversationId }, sql`${segmentId}`, SEGMENT_COLUMNS)}
      UNION ALL
      SELECT child.* FROM subtree, LATERAL (${children}) child)
    SELECT * FROM subtree LIMIT ${limit}`);
}

/** Returns the first leaf through `target` among the active leaf and the most recently active segments. */
async function findRecentLeaf(
  db: Queryable,
  { id: conversationId, leafId }: Conversation,
  { segmentId, position }: Target,
): Promise<LinkedSegment | undefined> {
  const path = { conversationId, leafId: sql`candidate.id` };
  const lastChild = selectChildSegments(conversationId, sql`candidate.id`, raw('true'), 1);
  const [leaf] = await db.query<LinkedSegment>(sql`
    SELECT * FROM (
      ${selectSegment(path, sql`${leafId}`, SEGMENT_COLUMNS)}
      UNION ALL (
        SELECT * FROM (${selectSegmentsByActivation(conversationId, null)}) recent
        WHERE id <> ${leafId} AND (id = ${segmentId} OR fork_position >= ${position}) LIMIT ${MAX_RECENT_CANDIDATES})
      OFFSET 0) candidate
    WHERE ${buildPathCondition(path, sql`${segmentId}::int`, sql`${position}::int`)}
      AND message_count IS DISTINCT FROM (SELECT shared_count FROM (${lastChild}) child)
    LIMIT 1`);
  return leaf;
}

/**
 * Returns the most recently active leaf through `target`. All segments beneath `target` are read only if they are
 * few, or if none of them was active recently.
 */
export async function findLastActiveLeaf(
  db: Queryable,
  conversation: Conversation,
  target: Target,
): Promise<LinkedSegment> {
  let subtree = await readSubtree(db, conversation.id, target, MAX_SMALL_SUBTREE_SIZE + 1);
  if (subtree.length > MAX_SMALL_SUBTREE_SIZE) {
    const recentLeaf = await findRecentLeaf(db, conversation, target);
    if (recentLeaf) return recentLeaf;
    subtree = await readSubtree(db, conversation.id, target, null);
  }
  return new SegmentTree(subtree).findLastActiveLeaf(target, conversation.leafId);
}
