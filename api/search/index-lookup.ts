// Queries blocks from newest to oldest, until no remaining block can contain a new enough hit.
import type { Database } from '../db/database.ts';
import { empty, sql, type Sql } from '../db/sql.ts';
import { buildBlockCondition, joinById, SEARCH_BATCH_BYTES } from '../history/index.ts';
import { MAX_UUID } from '../lib/ids.ts';
import { takeWithinBytes } from '../lib/prefix.ts';
import { queryDirectories, selectMatchingBlocks, type DirectoryMatch } from './directory-lookup.ts';
import { ENTRY_BYTES, readEntryAt, type BlockEntry } from './entries.ts';
import {
  buildSearchableCondition,
  compareNewestFirst,
  isBefore,
  selectEndUserConversationIds,
  type HitCollector,
  type SearchCriteria,
  type SortKey,
} from './hits.ts';
import { findMatchingSlots, getBucketIndex, selectBuckets, type TermCondition } from './postings.ts';
import { stemWord } from './stems.ts';
import { extractTerms, getPrefixRange, hashAttribute, hashToken } from './terms.ts';
import { canMatchByPrefix, isWordAt } from './tokens.ts';

/** The unread slots of one block that may match. */
interface BlockCandidates {
  blockId: string;
  slots: number[];
  /** An upper bound on the sort keys of `slots`. */
  upperBound: SortKey;
}

interface Lookup {
  conditions: TermCondition[];
  directoryMatches: DirectoryMatch[];
  queriedBlockIds: string[];
}

/** Reading the postings of more terms costs more than it saves. */
const MAX_LOOKUP_TERMS = 6;
const MIN_BLOCKS_PER_READ = 2;
const MAX_BLOCKS_PER_READ = 64;
const MIN_SLOTS_PER_READ = 16;
const MAX_SLOTS_PER_READ = 1024;

function toCondition(term: number): TermCondition {
  return [{ first: term, last: term }];
}

async function listRunConditions(run: string, isExact: boolean): Promise<TermCondition[]> {
  const characters = Array.from(run);
  // A pair of single-character tokens implies both, whose postings are much longer.
  if (!isWordAt(run, 0) && characters.length > 1)
    return characters
      .slice(1)
      .map((character, index) => toCondition(hashToken(characters[index] + character)));
  if (isExact) return (await extractTerms(run)).map(toCondition);
  const stemCondition = toCondition(hashToken(stemWord(run)));
  return [canMatchByPrefix(run) ? [...stemCondition, getPrefixRange(run)] : stemCondition];
}

/** Prefers long words, which are more likely to be rare. */
async function selectConditions({
  phrases,
  role,
  conversationId,
  endUserId,
  restriction,
}: SearchCriteria): Promise<TermCondition[]> {
  const conditions = await Promise.all(
    phrases
      .flatMap(({ runs, isExact }) => runs.map((run) => ({ run, isExact })))
      .sort((a, b) => b.run.length - a.run.length)
      .map(({ run, isExact }) => listRunConditions(run, isExact)),
  );
  const attributeConditions = [role, conversationId ?? restriction?.conversationIds, endUserId]
    .filter((values) => values != null)
    .map((values) => [values].flat().map(hashAttribute).flatMap(toCondition));
  return [...conditions.flat().slice(0, MAX_LOOKUP_TERMS), ...attributeConditions];
}

async function queryBlocks(
  db: Database,
  hits: HitCollector,
  { conditions, directoryMatches, queriedBlockIds }: Lookup,
  count: number,
): Promise<BlockCandidates[]> {
  const { ownerId, endUserId, conversationId, restriction, before } = hits.criteria;
  const conversationIds = conversationId ? [conversationId] : restriction?.conversationIds;
  const filterBlocks = (blocks: Sql): Sql => sql`
    SELECT id, newest, starts, postings FROM (${blocks}) blocks
    WHERE newest >= ${hits.lowerBound.sentAt} AND oldest <= ${before.sentAt}
      AND id <> ALL (${queriedBlockIds}::uuid[])
      AND EXISTS (
        SELECT FROM unnest(conversation_ids) member_id
        WHERE ${conversationIds ? sql`member_id = ANY (${conversationIds}::uuid[]) AND` : empty}
          ${buildSearchableCondition(hits.criteria, 'member_id')} OFFSET 0)`;
  const blocks = endUserId
    ? filterBlocks(
        sql`SELECT * FROM search_blocks WHERE ${buildBlockCondition(selectEndUserConversationIds(endUserId))} OFFSET 0`,
      )
    : selectMatchingBlocks(ownerId, directoryMatches, filterBlocks, {
        count,
        minTime: hits.lowerBound.sentAt,
      });
  const bucketIndexes = [...new Set(conditions.flat().map(({ first }) => getBucketIndex(first)))];
  const rows = await db.query<{ id: string; newest: Date; buckets: string[] }>(
    sql`SELECT id, newest, ${selectBuckets(sql`${bucketIndexes}`)} AS buckets FROM (${blocks} ORDER BY newest DESC LIMIT ${count}) b`,
  );
  return rows.map(({ id, newest, buckets }) => ({
    blockId: id,
    slots: findMatchingSlots(conditions, (term) =>
      Buffer.from(buckets[bucketIndexes.indexOf(getBucketIndex(term))]!, 'hex'),
    ),
    upperBound: { sentAt: newest, messageId: MAX_UUID },
  }));
}

/** Removes up to `count` slots from the start of `candidates`, and returns their entries. */
async function takeEntries(
  db: Database,
  candidates: BlockCandidates[],
  count: number,
): Promise<BlockEntry[]> {
  let remainingCount = count;
  const ranges = candidates.flatMap((block) => {
    const slots = block.slots.splice(0, remainingCount);
    remainingCount -= slots.length;
    return slots.length > 0 ? { block, slots, first: slots[0]!, span: slots.at(-1)! + 1 - slots[0]! } : [];
  });
  const rows = await db.query<{ id: string; packed: Buffer }>(sql`
    SELECT b.id, substring(b.entries FROM start + 1 FOR size) AS packed
    FROM unnest(
      ${ranges.map(({ block }) => block.blockId)}::uuid[], ${ranges.map(({ first }) => first * ENTRY_BYTES)}::int[],
      ${ranges.map(({ span }) => span * ENTRY_BYTES)}::int[]) ranges (id, start, size)
    ${joinById('search_blocks', 'b', 'ranges.id')}`);
  return rows.flatMap(({ id, packed }) => {
    const { block, slots, first } = ranges.find((range) => range.block.blockId === id)!;
    const entries = slots.map((slot) => readEntryAt(packed, slot - first));
    block.upperBound = entries.at(-1)!;
    return entries;
  });
}

async function checkEntries(hits: HitCollector, entries: BlockEntry[]): Promise<void> {
  const pendingEntries = entries.filter((entry) => hits.isInRange(entry)).sort(compareNewestFirst);
  for (
    let readCount = Math.max(hits.remainingCount, MIN_SLOTS_PER_READ);
    pendingEntries[0] && hits.isInRange(pendingEntries[0]);
    readCount *= 2
  ) {
    const batch = pendingEntries.splice(
      0,
      takeWithinBytes(pendingEntries.slice(0, readCount), 3 * SEARCH_BATCH_BYTES).length,
    );
    await hits.checkSwipes(batch.map(({ swipeId }) => swipeId));
  }
}

async function checkCandidates(
  db: Database,
  hits: HitCollector,
  candidates: BlockCandidates[],
): Promise<void> {
  for (let slotCount = Math.max(2 * hits.remainingCount, MIN_SLOTS_PER_READ); ; slotCount *= 2) {
    const activeCandidates = candidates.filter(
      ({ slots, upperBound }) => slots.length > 0 && isBefore(hits.lowerBound, upperBound),
    );
    if (activeCandidates.length === 0) return;
    activeCandidates.sort((a, b) => compareNewestFirst(a.upperBound, b.upperBound));
    await checkEntries(
      hits,
      await takeEntries(db, activeCandidates, Math.min(slotCount, MAX_SLOTS_PER_READ)),
    );
  }
}

/** A concurrently replaced block gets a new id, so querying until no unseen block remains misses nothing. */
export async function searchIndex(db: Database, hits: HitCollector): Promise<void> {
  const conditions = await selectConditions(hits.criteria);
  const { ownerId, endUserId } = hits.criteria;
  // An end user's blocks are few, and are found by its conversations.
  const directoryMatches = endUserId ? [] : await queryDirectories(db, ownerId, conditions);
  const lookup: Lookup = { conditions, directoryMatches, queriedBlockIds: [] };
  for (let blockCount = MIN_BLOCKS_PER_READ; ; blockCount = Math.min(16 * blockCount, MAX_BLOCKS_PER_READ)) {
    const candidates = await queryBlocks(db, hits, lookup, blockCount);
    if (candidates.length === 0) return;
    lookup.queriedBlockIds.push(...candidates.map(({ blockId }) => blockId));
    await checkCandidates(db, hits, candidates);
  }
}
