// A directory is an index of blocks: it maps each term to the blocks that have it, so that a search for a rare word
// reads one page instead of every block. It is derived from the blocks' postings, a few buckets at a time.
import { randomUUID } from 'node:crypto';
import type { Database, Transaction } from '../db/database.ts';
import { raw, sql } from '../db/sql.ts';
import { joinById, lockSearchIndex } from '../history/index.ts';
import { MIN_UUID } from '../lib/ids.ts';
import { mapInTimeSlices } from '../lib/time-slice.ts';
import { BUCKET_COUNT, mergeBuckets, PAGES_PER_BUCKET } from './postings.ts';

interface Directory {
  id: string;
  ownerId: string;
  /** Newest first. */
  blockIds: string[];
  pendingBucketCount: number;
}

/** The `directory_id` of a block that no complete directory covers. */
export const NO_DIRECTORY = MIN_UUID;
/** A directory is rebuilt to add blocks, and when one of its blocks is replaced. These bound that work. */
const MIN_NEW_BLOCKS = 4;
const MAX_BLOCKS = 64;
const BUCKETS_PER_STEP = 16;
/** A user with more is probably importing, and will soon have more blocks. */
const MAX_BACKLOG_BATCHES = 16;

/** Deletes the directories that have any of `blockIds`. `tx` must hold the owner's search index lock. */
export function deleteDirectories(tx: Transaction, ownerId: string, blockIds: string[]): void {
  tx.write(sql`
    WITH deleted AS (
      DELETE FROM search_directories WHERE owner_id = ${ownerId} AND block_ids && ${blockIds}::uuid[] RETURNING *)
    UPDATE search_blocks SET directory_id = ${NO_DIRECTORY}
    WHERE id = ANY (ARRAY(SELECT unnest(block_ids) FROM deleted WHERE pending_bucket_count = 0))`);
}

/** Starts a directory for a user with enough uncovered blocks. It also takes over the directories that fit in it. */
async function startDirectory(db: Database, minBlockBytes: number): Promise<Directory | undefined> {
  const isUncovered = raw(`directory_id = '${NO_DIRECTORY}' AND bytes >= ${minBlockBytes} AND deletions = 0`);
  const [candidate] = await db.query<{ ownerId: string }>(sql`
    SELECT owner_id FROM search_blocks b WHERE ${isUncovered} GROUP BY owner_id
    HAVING count(*) >= ${MIN_NEW_BLOCKS}
      AND NOT EXISTS (SELECT FROM search_backlog WHERE owner_id = b.owner_id OFFSET ${MAX_BACKLOG_BATCHES})
    LIMIT 1`);
  if (!candidate) return undefined;
  const { ownerId } = candidate;
  return db.transaction(async (tx) => {
    lockSearchIndex(tx, ownerId);
    const [blocks, directories] = await Promise.all([
      tx.query<{ id: string }>(sql`
        SELECT id FROM search_blocks WHERE owner_id = ${ownerId} AND ${isUncovered} ORDER BY newest LIMIT ${MAX_BLOCKS}`),
      tx.query<Pick<Directory, 'blockIds' | 'pendingBucketCount'>>(sql`
        SELECT block_ids, pending_bucket_count FROM search_directories WHERE owner_id = ${ownerId}
        ORDER BY cardinality(block_ids)`),
    ]);
    // Another instance has started or completed one since.
    if (
      blocks.length < MIN_NEW_BLOCKS ||
      directories.some(({ pendingBucketCount }) => pendingBucketCount > 0)
    )
      return undefined;
    const blockIds = blocks.map(({ id }) => id);
    for (const directory of directories)
      if (blockIds.length + directory.blockIds.length <= MAX_BLOCKS) blockIds.push(...directory.blockIds);
    const sortedBlocks = await tx.prisma.searchBlock.findMany({
      where: { id: { in: blockIds } },
      select: { id: true, newest: true },
      orderBy: { newest: 'desc' },
    });
    return tx.prisma.searchDirectory.create({
      data: {
        id: randomUUID(),
        ownerId,
        blockIds: sortedBlocks.map(({ id }) => id),
        newestTimes: sortedBlocks.map(({ newest }) => newest),
        pendingBucketCount: BUCKET_COUNT,
      },
    });
  });
}

/** Returns the pages of `BUCKETS_PER_STEP` buckets from `firstBucket`, or undefined if a block was replaced. */
async function buildPages(
  db: Database,
  blockIds: string[],
  firstBucket: number,
): Promise<Buffer[] | undefined> {
  const blocks = await db.query<{ starts: number[]; postings: Buffer }>(sql`
    SELECT bounds AS starts, substring(b.postings FROM bounds[1] + 1 FOR bounds[cardinality(bounds)] - bounds[1]) AS postings
    FROM unnest(${blockIds}::uuid[]) WITH ORDINALITY keys (id, slot) ${joinById('search_blocks', 'b', 'keys.id')},
      LATERAL (SELECT b.starts[${firstBucket + 1}::int : ${firstBucket + 1 + BUCKETS_PER_STEP}::int] AS bounds OFFSET 0) sliced
    ORDER BY slot`);
  if (blocks.length < blockIds.length) return undefined;
  const bucketsByIndex = Array.from({ length: BUCKETS_PER_STEP }, (_, index) =>
    blocks.map(({ starts, postings }) =>
      postings.subarray(starts[index]! - starts[0]!, starts[index + 1]! - starts[0]!),
    ),
  );
  return (await mapInTimeSlices(bucketsByIndex, mergeBuckets)).flat();
}

/** The directories that `directory` takes over serve searches until this commits. */
function publishDirectory(tx: Transaction, { id, ownerId, blockIds }: Directory): void {
  tx.write(sql`
    DELETE FROM search_directories WHERE owner_id = ${ownerId} AND block_ids && ${blockIds}::uuid[] AND id <> ${id}`);
  tx.write(sql`UPDATE search_blocks SET directory_id = ${id} WHERE id = ANY (${blockIds}::uuid[])`);
}

/**
 * Builds the next pages of an incomplete or new directory. Returns false if there was no work. `minBlockBytes` is the
 * size from which a block is no longer merged. `search_blocks_uncovered_idx` applies if it is at least 2 MiB.
 */
export async function buildDirectoryPages(db: Database, minBlockBytes: number): Promise<boolean> {
  const [incompleteDirectory] = await db.query<Directory>(sql`
    SELECT id, owner_id, block_ids, pending_bucket_count FROM search_directories WHERE pending_bucket_count > 0 LIMIT 1`);
  const directory = incompleteDirectory ?? (await startDirectory(db, minBlockBytes));
  if (!directory) return false;
  const { id, ownerId, blockIds, pendingBucketCount } = directory;
  const firstBucket = BUCKET_COUNT - pendingBucketCount;
  const pages = await buildPages(db, blockIds, firstBucket);
  // Replacing a block has also deleted the directory.
  if (!pages) return false;
  await db.transaction(async (tx) => {
    // If a crash loses this commit, the pages are built again.
    tx.write(sql`SET LOCAL synchronous_commit = off`);
    lockSearchIndex(tx, ownerId);
    const updatedRows = await tx.query(sql`
      UPDATE search_directories SET pending_bucket_count = pending_bucket_count - ${BUCKETS_PER_STEP}
      WHERE id = ${id} AND pending_bucket_count = ${pendingBucketCount} RETURNING 1`);
    // The directory was deleted, or another instance has stored these pages.
    if (updatedRows.length === 0) return;
    let end = 0;
    const starts = pages.map(({ length }) => (end += length) - length);
    tx.write(sql`
      INSERT INTO search_directory_pages (directory_id, index, postings)
      SELECT ${id}, ${firstBucket * PAGES_PER_BUCKET}::int + number - 1, substring(${Buffer.concat(pages)}::bytea FROM start + 1 FOR size)
      FROM unnest(${starts}::int[], ${pages.map(({ length }) => length)}::int[]) WITH ORDINALITY pages (start, size, number)`);
    if (pendingBucketCount === BUCKETS_PER_STEP) publishDirectory(tx, directory);
  });
  return true;
}
