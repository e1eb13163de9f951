// Lists and purges the deletions that can be undone.
import { readChildPage } from '../../db/child-pages.ts';
import type { Database, Transaction } from '../../db/database.ts';
import { sql, type Sql } from '../../db/sql.ts';
import { withDiskReserve } from '../../db/with-disk-reserve.ts';
import type { Conversation } from '../../domain/records.ts';
import type { DeletionModel } from '../../generated/models.ts';
import { encodeCursor } from '../../lib/cursors.ts';
import { createNotFoundError } from '../../lib/errors.ts';
import { getEntityType } from '../../lib/ids.ts';
import type { ForwardPageArgs, Page } from '../../lib/paging.ts';
import type { Viewer } from '../../lib/viewer.ts';
import { ConversationTransaction, lockOwnedConversation } from '../storage/conversation-transaction.ts';

export type Deletion = DeletionModel;

export const DELETION_PURGE_JOB = 'purge deletions';
const RUNS_PER_BATCH = 2;

/** Does not check ownership. Returns null if the deletion has expired, or was restored or purged. */
export function findDeletion(db: Pick<Transaction, 'prisma'>, id: string): Promise<Deletion | null> {
  return db.prisma.deletion.findFirst({ where: { id, expiresAt: { gt: new Date() } } });
}

export function encodeDeletionCursor({ id }: Deletion): string {
  return encodeCursor('deletion', id);
}

/** Newest first. */
export async function listDeletions(
  db: Database,
  conversation: Conversation,
  args: ForwardPageArgs,
): Promise<Page<Deletion>> {
  return readChildPage(
    db,
    {
      table: 'deletions',
      parent: ['conversation_id', conversation.id],
      condition: sql`expires_at > ${new Date()}`,
      cursorKind: 'deletion',
    },
    args,
    (query) => db.prisma.deletion.findMany(query),
  );
}

/** Locks the conversation of deletion `id`, and then the deletion, which excludes the purge job. */
export async function withLockedDeletion<Result>(
  db: Database,
  viewer: Viewer,
  id: string,
  work: (conversationTx: ConversationTransaction, deletion: Deletion) => Promise<Result>,
): Promise<Result> {
  if (getEntityType(id) !== 'Deletion') throw createNotFoundError('deletion', id);
  return db.transaction(async (tx) => {
    const conversationId = sql`(SELECT conversation_id FROM deletions WHERE id = ${id})`;
    const conversation = await lockOwnedConversation(tx, viewer, conversationId);
    if (!conversation) throw createNotFoundError('deletion', id);
    // The purge job uses the database's clock, and may already have deleted part of an expired deletion.
    const lockedRows = await tx.query(
      sql`SELECT FROM deletions WHERE id = ${id} AND expires_at > clock_timestamp() FOR UPDATE`,
    );
    const deletion = lockedRows.length > 0 && (await findDeletion(tx, id));
    if (!deletion) throw createNotFoundError('deletion', id);
    return ConversationTransaction.apply(tx, conversation, viewer.quotas, (conversationTx) =>
      work(conversationTx, deletion),
    );
  });
}

/** Expires a deletion immediately. `purgeExpiredDeletionBatch` deletes its rows later. */
export function purgeDeletion(db: Database, viewer: Viewer, id: string): Promise<void> {
  return withLockedDeletion(withDiskReserve(db), viewer, id, async ({ tx }) => {
    await tx.prisma.deletion.updateMany({ where: { id }, data: { expiresAt: new Date(0) } });
  });
}

/** Deletes one batch of rows of a deletion that matches `condition`. Returns true if it found one. */
export async function purgeDeletionBatch(tx: Transaction, condition: Sql): Promise<boolean> {
  const [deletion] = await tx.query<{ id: string }>(
    sql`SELECT id FROM deletions WHERE ${condition} LIMIT 1 FOR UPDATE SKIP LOCKED`,
  );
  if (!deletion) return false;
  const deletedRuns = await tx.query(sql`
    DELETE FROM deleted_runs WHERE id = ANY (ARRAY(
      SELECT id FROM deleted_runs WHERE deletion_id = ${deletion.id} ORDER BY number LIMIT ${RUNS_PER_BATCH}))
    RETURNING 1`);
  if (deletedRuns.length < RUNS_PER_BATCH) tx.write(sql`DELETE FROM deletions WHERE id = ${deletion.id}`);
  return true;
}

export function purgeExpiredDeletionBatch(db: Database): Promise<boolean> {
  return db.transaction((tx) => purgeDeletionBatch(tx, sql`expires_at <= now()`));
}
