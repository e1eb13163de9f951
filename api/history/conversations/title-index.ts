// An n-gram index of folded titles. Terms are hashes, so it yields only candidates, whose titles are then verified.
// Folding is done in JavaScript, because the database's case folding depends on its locale.
import { crc32 } from 'node:zlib';
import type { Database, Queryable } from '../../db/database.ts';
import { raw, sql } from '../../db/sql.ts';
import type { Conversation } from '../../domain/records.ts';
import { foldText } from '../../lib/text-folding.ts';
import { selectIdleConversations } from '../storage/idle-conversations.ts';
import { joinById } from '../storage/rows.ts';

export type TitleRow = Pick<Conversation, 'id' | 'title'>;

/** In UTF-16 code units, which is also how a filter is compared. */
const GRAM_LENGTHS = [1, 2, 3];
/** A title changes a page of the index for each of its terms, so a larger batch would delay other queries. */
const TITLES_PER_BATCH = 10;

/** Each owner has different terms, so that a lookup does not read other owners' entries. */
function listTerms(ownerId: string, folded: string, gramLength: number): number[] {
  const ownerHash = crc32(ownerId);
  const terms = Array.from(
    { length: folded.length - gramLength + 1 },
    (_, start) => crc32(folded.slice(start, start + gramLength), ownerHash) | 0,
  );
  return [...new Set(terms)];
}

/** Indexes one batch of new or changed titles. Returns true if there may be more. */
export function indexTitleBatch(db: Database): Promise<boolean> {
  return db.transaction(async (tx) => {
    const rows = await tx.query<TitleRow & { ownerId: string }>(
      selectIdleConversations('unindexed_owner_id', raw('id, owner_id, title'), TITLES_PER_BATCH),
    );
    if (rows.length === 0) return false;
    const ids = rows.map(({ id }) => id);
    const termArrays = rows.map(({ ownerId, title }) => {
      const foldedTitle = foldText(title ?? '');
      return `{${GRAM_LENGTHS.flatMap((length) => listTerms(ownerId, foldedTitle, length)).join()}}`;
    });
    tx.write(sql`
      INSERT INTO title_terms (conversation_id, terms)
      SELECT id, terms::int[] FROM unnest(${ids}::uuid[], ${termArrays}::text[]) titles (id, terms)
      ON CONFLICT (conversation_id) DO UPDATE SET terms = excluded.terms`);
    tx.write(
      sql`UPDATE conversations SET indexed_title_hash = hashtextextended(title, 0) WHERE id = ANY (${ids}::uuid[])`,
    );
    return rows.length === TITLES_PER_BATCH;
  });
}

/**
 * Returns a superset of the owner's conversations whose folded title contains `folded`, which must not be empty.
 * A renamed one can occur twice. Returns undefined instead if that has more than `maxCount` rows.
 */
export async function findTitleCandidates(
  db: Database,
  ownerId: string,
  folded: string,
  maxCount: number,
): Promise<TitleRow[] | undefined> {
  const terms = listTerms(ownerId, folded, Math.min(folded.length, GRAM_LENGTHS.at(-1)!));
  // Titles move from the second set to the first, so one statement reads both.
  const rows = await db.query<TitleRow>(sql`
    SELECT c.id, c.title FROM title_terms ${joinById('conversations', 'c', 'conversation_id')} WHERE terms @> ${terms}::int[]
    UNION ALL SELECT id, title FROM conversations WHERE unindexed_owner_id = ${ownerId}
    LIMIT ${maxCount + 1}`);
  return rows.length > maxCount ? undefined : rows;
}

/** Marks every title as unindexed. Call it after a restore, which leaves `title_terms` empty. */
export async function resetTitleIndex(db: Queryable): Promise<void> {
  await db.query(
    sql`UPDATE conversations SET indexed_title_hash = NULL WHERE indexed_title_hash IS NOT NULL`,
  );
}
