// Selects the backlog batches and existing blocks from which the next block is built.
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import type { SearchBatch } from '../history/index.ts';
import { groupByBytes, takeWithinBytes } from '../lib/prefix.ts';
import { unpackEntries } from './entries.ts';

interface BlockSource {
  id: string;
  bytes: number;
  deletions: number;
}

export interface BlockPlan {
  ownerId: string;
  batches: (SearchBatch & BlockSource)[];
  blocks: BlockSource[];
  /** True if the user may have more work than this block covers. */
  leavesWork: boolean;
}

const MAX_BATCHES_PER_BLOCK = 500;

/**
 * Returns the highest user id below `lastOwnerId` with pending work. Skips users with a running import, whose
 * imported text is not yet searchable.
 */
export async function findNextOwner(db: Database, lastOwnerId: string): Promise<string | undefined> {
  const isEligibleOwner = sql`owner_id < ${lastOwnerId}
    AND owner_id <> ALL (ARRAY(SELECT owner_id FROM imports WHERE status = 'RUNNING'))`;
  const [next] = await db.query<{ ownerId: string }>(sql`
    (SELECT owner_id FROM search_backlog WHERE ${isEligibleOwner} ORDER BY owner_id DESC LIMIT 1) UNION ALL
    (SELECT owner_id FROM search_blocks WHERE ${isEligibleOwner} AND deletions > 0 ORDER BY owner_id DESC LIMIT 1)
    ORDER BY owner_id DESC LIMIT 1`);
  return next?.ownerId;
}

function sumBytes(sources: BlockSource[]): number {
  return sources.reduce((sum, { bytes }) => sum + bytes, 0);
}

/**
 * Selects a block with deletions, or else the newest backlog batches, and adds blocks of up to twice that
 * size.
 */
export async function planBlock(db: Database, ownerId: string, maxBytes: number): Promise<BlockPlan> {
  const candidateBlocks = await db.query<BlockSource>(sql`
    SELECT id, bytes, deletions FROM search_blocks
    WHERE owner_id = ${ownerId} AND (deletions > 0 OR bytes < ${maxBytes / 2}) ORDER BY deletions = 0, bytes`);
  const blocks = candidateBlocks[0]?.deletions ? candidateBlocks.splice(0, 1) : [];
  const pendingBatches =
    blocks.length > 0
      ? []
      : await db.query<SearchBatch & BlockSource>(sql`
          SELECT id, newest, swipe_ids, bytes, deletions FROM search_backlog
          WHERE owner_id = ${ownerId} ORDER BY newest DESC, id DESC LIMIT ${MAX_BATCHES_PER_BLOCK}`);
  const batches = takeWithinBytes(pendingBatches, maxBytes);
  const leavesWork =
    blocks.length > 0 || batches.length < pendingBatches.length || batches.length === MAX_BATCHES_PER_BLOCK;
  // Merging at least doubles a small block, so there are few blocks and each text is reindexed only a few
  // times.
  let bytes = sumBytes([...batches, ...blocks]);
  for (const block of candidateBlocks) {
    if (block.bytes > Math.min(2 * bytes, maxBytes - bytes)) continue;
    blocks.push(block);
    bytes += block.bytes;
  }
  return { ownerId, batches, blocks, leavesWork };
}

/** Returns the ids of the plan's swipes, in groups of about `groupBytes`. */
export async function listPlannedSwipes(
  db: Database,
  { batches, blocks }: BlockPlan,
  groupBytes: number,
): Promise<string[][]> {
  const blockRows =
    blocks.length === 0
      ? []
      : await db.query<{ entries: Buffer }>(
          sql`SELECT entries FROM search_blocks WHERE id = ANY (${blocks.map(({ id }) => id)}::uuid[])`,
        );
  const bytesBySwipeId = new Map<string, number>();
  for (const { swipeId, bytes } of blockRows.flatMap(({ entries }) => unpackEntries(entries)))
    bytesBySwipeId.set(swipeId, bytes);
  for (const { swipeIds, bytes } of batches)
    for (const id of swipeIds) bytesBySwipeId.set(id, bytes / swipeIds.length);

  const pendingSwipes = Array.from(bytesBySwipeId, ([id, bytes]) => ({ id, bytes }));
  return groupByBytes(pendingSwipes, groupBytes).map((group) => group.map(({ id }) => id));
}
