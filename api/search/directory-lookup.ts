// Uses the directories to rule out blocks. See `directories.ts`.
import type { Database } from '../db/database.ts';
import { sql, type Sql } from '../db/sql.ts';
import { joinById } from '../history/index.ts';
import { NO_DIRECTORY } from './directories.ts';
import { findMatchingSlots, getPageIndex, type TermCondition } from './postings.ts';

/** A directory, and the indexes into its `block_ids` of the only blocks that can match. */
export interface DirectoryMatch {
  id: string;
  slots: number[];
}

/** If more of a directory's blocks match, reading them all from newest to oldest finds a page sooner. */
const MAX_MATCHING_SHARE = 1 / 4;

/** Returns the matches of the owner's directories that rule out most of their blocks. */
export async function queryDirectories(
  db: Database,
  ownerId: string,
  conditions: TermCondition[],
): Promise<DirectoryMatch[]> {
  const pageIndexes = [...new Set(conditions.flat().map(({ first }) => getPageIndex(first)))];
  const rows = await db.query<{ id: string; blockCount: number; pages: string[] }>(sql`
    SELECT id, cardinality(block_ids) AS block_count, (
      SELECT json_agg((SELECT encode(postings, 'hex') FROM search_directory_pages WHERE directory_id = d.id AND index = n))
      FROM unnest(${pageIndexes}::int[]) n) AS pages
    FROM search_directories d WHERE owner_id = ${ownerId} AND pending_bucket_count = 0`);
  return rows.flatMap(({ id, blockCount, pages }) => {
    const slots = findMatchingSlots(conditions, (term) =>
      Buffer.from(pages[pageIndexes.indexOf(getPageIndex(term))]!, 'hex'),
    );
    return slots.length <= MAX_MATCHING_SHARE * blockCount ? { id, slots } : [];
  });
}

/**
 * Selects the blocks of `matches`, and the newest `count` of each set of blocks that their directories do not cover.
 * It therefore omits no block that can match, even if a directory was replaced since. `filterBlocks` takes a query of
 * blocks, and is applied to each set. It must reject blocks older than `minTime`, which are not read.
 */
export function selectMatchingBlocks(
  ownerId: string,
  matches: DirectoryMatch[],
  filterBlocks: (blocks: Sql) => Sql,
  { count, minTime }: { count: number; minTime: Date },
): Sql {
  const directoryIds = matches.flatMap(({ id, slots }) => slots.map(() => id));
  const matchingBlocks = sql`
    SELECT b.*
    FROM unnest(${directoryIds}::uuid[], ${matches.flatMap(({ slots }) => slots)}::int[]) matches (id, slot)
    ${joinById('search_directories', 'd', 'matches.id')} ${joinById('search_blocks', 'b', 'd.block_ids[slot + 1]')}`;
  const uncoveredBlocks = sql`SELECT * FROM search_blocks WHERE owner_id = ${ownerId} AND directory_id = ${NO_DIRECTORY}`;
  // `block_ids` is newest first, so no plan needs to sort the blocks.
  const directoryBlocks = sql`
    SELECT b.* FROM unnest(other.block_ids, other.newest_times) keys (id, newest) ${joinById('search_blocks', 'b', 'keys.id')}
    WHERE keys.newest >= ${minTime}`;
  return sql`
    ${filterBlocks(matchingBlocks)}
    UNION ALL (${filterBlocks(uncoveredBlocks)} ORDER BY newest DESC LIMIT ${count})
    UNION ALL SELECT covered.* FROM search_directories other, LATERAL (${filterBlocks(directoryBlocks)} LIMIT ${count}) covered
    WHERE other.owner_id = ${ownerId} AND other.pending_bucket_count = 0 AND other.id <> ALL (${matches.map(({ id }) => id)}::uuid[])`;
}
