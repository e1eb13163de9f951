// Loads and saves segments, and queries parents and children of messages.
import { createBatchLoader } from '../../db/batch-loader.ts';
import { buildBulkInsert, type Columns } from '../../db/columns.ts';
import type { Queryable, Transaction } from '../../db/database.ts';
import { raw, sql, type Sql } from '../../db/sql.ts';
import type { Message } from '../../domain/records.ts';
import { createNotFoundError } from '../../lib/errors.ts';
import { selectSegment } from '../storage/ancestors.ts';
import type { ConversationTransaction } from '../storage/conversation-transaction.ts';
import { linkSegment, type LinkedSegment } from './segment-links.ts';
import { buildSegment, SegmentTree, type TreePosition } from './segment-tree.ts';

export const SEGMENT_COLUMNS =
  'id, parent_id, fork_position, shared_count, message_count, activation_sequence, start_index, jump_id, jump_length';

/**
 * Selects the children of segment `parentId` that match `condition`, latest fork first. Only
 * `segments_children_idx` provides this order, so every plan uses it.
 */
export function selectChildSegments(
  conversationId: string,
  parentId: Sql | null,
  condition: Sql,
  limit: number | null = null,
): Sql {
  return sql`
    SELECT ${raw(SEGMENT_COLUMNS)} FROM segments
    WHERE conversation_id = ${conversationId} AND parent_id ${parentId ? sql`= ${parentId}` : raw('IS NULL')}
      AND fork_position >= 0 AND ${condition}
    ORDER BY parent_id DESC, fork_position DESC LIMIT ${limit}`;
}

/**
 * Selects segments from `segments_activation_idx`, most recently active first. A filter belongs outside this query,
 * where it cannot make the planner prefer a sort.
 */
export function selectSegmentsByActivation(conversationId: string, limit: number | null): Sql {
  return sql`
    SELECT ${raw(SEGMENT_COLUMNS)} FROM segments WHERE conversation_id = ${conversationId} AND shared_count >= 0
    ORDER BY activation_sequence DESC, id DESC LIMIT ${limit}`;
}

async function findSegment(
  db: Queryable,
  conversationId: string,
  id: Sql,
): Promise<LinkedSegment | undefined> {
  const [segment] = await db.query<LinkedSegment>(selectSegment({ conversationId }, id, SEGMENT_COLUMNS));
  return segment;
}

/** Throws `NOT_FOUND` for an unknown `id`, as `SegmentTree.get` does. */
export async function readSegment(db: Queryable, conversationId: string, id: number): Promise<LinkedSegment> {
  const segment = await findSegment(db, conversationId, sql`${id}`);
  if (!segment) throw createNotFoundError('branch');
  return segment;
}

/** Returns an empty, unsaved segment that forks at `fork`, whose rank in its own segment is `sharedCount`. */
export async function createSegment(
  { tx, conversation }: ConversationTransaction,
  fork: TreePosition,
  sharedCount: number,
): Promise<LinkedSegment> {
  const parentId = sql`${fork.segmentId}`;
  const [parent, parentJump] = await Promise.all([
    findSegment(tx, conversation.id, parentId),
    findSegment(tx, conversation.id, selectSegment({ conversationId: conversation.id }, parentId, 'jump_id')),
  ]);
  return linkSegment(buildSegment(conversation.nextPosition, fork, sharedCount), parent, parentJump);
}

/** Returns the number of messages on the path that ends with `leaf`. */
export function getPathLength(leaf: LinkedSegment): number {
  return leaf.startIndex + leaf.messageCount;
}

export async function readTree(db: Queryable, conversationId: string): Promise<SegmentTree> {
  const segments = await db.query<LinkedSegment>(
    sql`SELECT ${raw(SEGMENT_COLUMNS)} FROM segments WHERE conversation_id = ${conversationId}`,
  );
  return new SegmentTree(segments);
}

/** A batched `readTree`. Callers share the returned tree, and must not modify it. */
export const loadTree = createBatchLoader((db, ids) =>
  Promise.all(ids.map(async (id) => [id, await readTree(db, id)] as const)),
);

export function saveSegments(tx: Transaction, conversationId: string, segments: LinkedSegment[]): void {
  const columns: Columns<LinkedSegment> = {
    conversation_id: ['uuid', () => conversationId],
    id: ['int', (segment) => segment.id],
    parent_id: ['int', (segment) => segment.parentId],
    fork_position: ['int', (segment) => segment.forkPosition],
    shared_count: ['int', (segment) => segment.sharedCount],
    message_count: ['int', (segment) => segment.messageCount],
    activation_sequence: ['int', (segment) => segment.activationSequence],
    start_index: ['int', (segment) => segment.startIndex],
    jump_id: ['int', (segment) => segment.jumpId],
    jump_length: ['int', (segment) => segment.jumpLength],
  };
  tx.write(sql`
    ${buildBulkInsert('segments', columns, segments)}
    ON CONFLICT (conversation_id, id) DO UPDATE SET
      parent_id = excluded.parent_id, fork_position = excluded.fork_position,
      shared_count = excluded.shared_count, message_count = excluded.message_count, activation_sequence = excluded.activation_sequence,
      start_index = excluded.start_index, jump_id = excluded.jump_id, jump_length = excluded.jump_length`);
}

/** Makes `leaf`, which must be saved, the end of the active path. */
export function activateLeaf(conversationTx: ConversationTransaction, leaf: LinkedSegment): void {
  const { tx, conversation } = conversationTx;
  if (leaf.id !== conversation.leafId)
    tx.write(sql`
      UPDATE segments SET activation_sequence = (
        SELECT activation_sequence + 1 FROM (${selectSegmentsByActivation(conversation.id, 1)}) latest)
      WHERE conversation_id = ${conversation.id} AND id = ${leaf.id}`);
  conversationTx.update({ leafId: leaf.id, messageCount: getPathLength(leaf) });
}

/** Saves the changes to `tree`, and makes `leaf` the end of the active path. */
export function saveTree(
  conversationTx: ConversationTransaction,
  tree: SegmentTree,
  leaf: LinkedSegment,
): void {
  const { tx, conversation } = conversationTx;
  tree.relink();
  saveSegments(tx, conversation.id, [...tree.changed]);
  if (tree.removed.length > 0)
    tx.write(sql`
      DELETE FROM segments
      WHERE conversation_id = ${conversation.id} AND id = ANY (${tree.removed.map(({ id }) => id)}::int[])`);
  activateLeaf(conversationTx, leaf);
}

/** Returns the position of the parent of `message`, or `ROOT_POSITION`. */
export async function findParentPosition(
  db: Queryable,
  message: Pick<Message, 'id' | 'conversationId' | 'segmentId' | 'position'>,
): Promise<TreePosition> {
  const { conversationId, segmentId, position } = message;
  const [parent] = await db.query<TreePosition>(sql`
    (SELECT segment_id, position FROM messages
     WHERE conversation_id = ${conversationId} AND segment_id = ${segmentId} AND position < ${position}
     ORDER BY position DESC LIMIT 1)
    UNION ALL ${selectSegment({ conversationId }, sql`${segmentId}`)}
    ORDER BY position DESC LIMIT 1`);
  // Outside a transaction, `message` and its segment may have been deleted meanwhile.
  if (!parent) throw createNotFoundError('message', message.id);
  return parent;
}

/** Selects the id, segment id and position of each child of the message at the given `TreePosition`. */
export function selectChildMessages(conversationId: string, { segmentId, position }: TreePosition): Sql {
  // With an equality, the planner would drop the order that selects the index.
  const forksHere = sql`fork_position BETWEEN ${position} AND ${position}`;
  return sql`
    SELECT child.* FROM (
      SELECT id FROM (${selectChildSegments(conversationId, segmentId === null ? null : sql`${segmentId}`, forksHere)}) forks
      UNION ALL SELECT ${segmentId}::int
    ) branch, LATERAL (
      SELECT id, segment_id, position FROM messages
      WHERE conversation_id = ${conversationId} AND segment_id = branch.id AND position > ${position}
      ORDER BY position LIMIT 1) child`;
}

/**
 * Updates `branch_index` and `branch_count` of the children of `parent`. They are stored so that page reads
 * need no counting.
 */
export function renumberChildMessages(
  { tx, conversation }: ConversationTransaction,
  parent: TreePosition,
): void {
  tx.write(sql`
    WITH children AS MATERIALIZED (${selectChildMessages(conversation.id, parent)}),
      siblings AS MATERIALIZED (SELECT array_agg(id ORDER BY position) AS ids FROM children)
    UPDATE messages SET
      branch_index = array_position((SELECT ids FROM siblings), id) - 1,
      branch_count = (SELECT cardinality(ids) FROM siblings)
    WHERE id = ANY ((SELECT ids FROM siblings)::uuid[])`);
}
