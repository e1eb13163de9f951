// The search index consists of blocks, each covering a few megabytes of one user's text. A block is built in
// memory and is immutable: it is only ever replaced as a whole.
import { randomUUID } from 'node:crypto';
import type { Database, Transaction } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import type { Role } from '../domain/records.ts';
import type { StoredFile } from '../domain/stored-file.ts';
import type { FileServices } from '../files/files.ts';
import { getReadCost, joinById, lockSearchIndex } from '../history/index.ts';
import { foldText } from '../lib/text-folding.ts';
import { deleteDirectories } from './directories.ts';
import { readDocuments, SWIPE_FILES } from './documents.ts';
import { packEntries, type BlockEntry } from './entries.ts';
import { compareNewestFirst, type SwipeMatch } from './hits.ts';
import { listDateLabels, listSpeakerLabels } from './labels.ts';
import type { BlockPlan } from './plan.ts';
import { packPostings } from './postings.ts';
import { extractTerms, hashAttribute } from './terms.ts';

export interface IndexedSwipe extends BlockEntry {
  conversationId: string;
  terms: Int32Array;
}

/** Another instance has already replaced one of the sources. */
class ConcurrentUpdateError extends Error {}

interface SwipeRow extends SwipeMatch {
  conversationId: string;
  endUserId: string | null;
  role: Role;
  name: string | null;
  text: string;
  files: StoredFile[] | null;
}

/** Omits swipes that are deleted or whose conversation is being purged. */
export async function readTerms(services: FileServices, swipeIds: string[]): Promise<IndexedSwipe[]> {
  const rows = await services.db.query<SwipeRow>(sql`
    SELECT s.id AS swipe_id, s.conversation_id, c.end_user_id, s.message_id, s.text, ${SWIPE_FILES} AS files,
      m.role, m.name, m.created_at AS sent_at
    FROM unnest(${swipeIds}::uuid[]) keys (id) ${joinById('swipes', 's', 'keys.id')} ${joinById('messages', 'm', 's.message_id')}
    ${joinById('conversations', 'c', 's.conversation_id')} WHERE c.state <> 'PURGING'`);
  const indexedSwipes: IndexedSwipe[] = [];
  for (const { endUserId, role, name, text, files, ...entry } of rows) {
    const attributes = [
      role,
      entry.conversationId,
      ...(endUserId ? [endUserId] : []),
      ...listSpeakerLabels(name),
      ...listDateLabels(entry.sentAt),
    ];
    let terms = attributes.map(hashAttribute).concat(await extractTerms(foldText(text)));
    let bytes = getReadCost(text);
    for await (const document of readDocuments(services, files)) {
      terms = [...new Set(terms.concat(await extractTerms(foldText(document.text))))];
      bytes += Buffer.byteLength(document.text);
    }
    indexedSwipes.push({ ...entry, terms: new Int32Array(terms), bytes });
  }
  return indexedSwipes;
}

/**
 * Deletes the plan's sources. Returns the number of deletions recorded on them since `planBlock` read them.
 */
async function removeSources(tx: Transaction, { ownerId, batches, blocks }: BlockPlan): Promise<number> {
  const removedRows = await tx.query<{ deletions: number }>(sql`
    WITH batches AS (
      DELETE FROM search_backlog
      WHERE owner_id = ${ownerId} AND newest BETWEEN ${batches.at(-1)?.newest} AND ${batches[0]?.newest}
        AND id = ANY (${batches.map(({ id }) => id)}::uuid[]) RETURNING deletions
    ), blocks AS (DELETE FROM search_blocks WHERE id = ANY (${blocks.map(({ id }) => id)}::uuid[]) RETURNING deletions)
    SELECT deletions FROM batches UNION ALL SELECT deletions FROM blocks`);
  const plannedSources = [...batches, ...blocks];
  if (removedRows.length < plannedSources.length) throw new ConcurrentUpdateError();
  return removedRows.reduce(
    (sum, { deletions }, index) => sum + deletions - plannedSources[index]!.deletions,
    0,
  );
}

/** Replaces the sources of `plan` with one block that indexes `swipes`. */
export async function storeBlock(db: Database, plan: BlockPlan, swipes: IndexedSwipe[]): Promise<void> {
  const slots = swipes.toSorted(compareNewestFirst);
  const postings = await packPostings(slots.map(({ terms }) => terms));
  const entries = packEntries(slots);
  const conversationIds = [...new Set(slots.map(({ conversationId }) => conversationId))];
  const bytes = slots.reduce((sum, slot) => sum + slot.bytes, 0);
  try {
    await db.transaction(async (tx) => {
      // If a crash loses this commit, the sources remain and are indexed again.
      tx.write(sql`SET LOCAL synchronous_commit = off`);
      lockSearchIndex(tx, plan.ownerId);
      if (plan.blocks.length > 0)
        deleteDirectories(
          tx,
          plan.ownerId,
          plan.blocks.map(({ id }) => id),
        );
      const deletions = await removeSources(tx, plan);
      if (slots.length === 0) return;
      const id = randomUUID();
      tx.write(sql`
        INSERT INTO search_blocks
          (id, owner_id, oldest, newest, bytes, deletions, conversation_ids, starts, postings, term_filter, entries)
        VALUES (${id}, ${plan.ownerId}, ${slots.at(-1)!.sentAt}, ${slots[0]!.sentAt}, ${bytes}, ${deletions},
          ${conversationIds}, ${postings.starts}, ${postings.bytes}, ${postings.termFilter}, ${entries})`);
      tx.write(sql`
        INSERT INTO search_block_members (conversation_id, block_id) SELECT unnest(${conversationIds}::uuid[]), ${id}`);
    });
  } catch (error) {
    if (!(error instanceof ConcurrentUpdateError)) throw error;
  }
}
