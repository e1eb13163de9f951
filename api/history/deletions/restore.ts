// Undoes a deletion. Restored messages keep their ids and positions, but their segments are chosen anew, because
// the tree may have changed since.
import type { Database } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import type { Conversation } from '../../domain/records.ts';
import type { DeletedRunModel } from '../../generated/models.ts';
import { ApiError, quoteValue } from '../../lib/errors.ts';
import { yieldToEventLoop } from '../../lib/time-slice.ts';
import type { Viewer } from '../../lib/viewer.ts';
import { activateBranch, countMessagesThrough } from '../messages/branches.ts';
import { replaceDeletedTitle } from '../messages/derived-title.ts';
import { assertWithinPinLimit } from '../messages/messages.ts';
import { saveSwipeSelection } from '../messages/swipes.ts';
import { readMessage, type ConversationTransaction } from '../storage/conversation-transaction.ts';
import { insertMessages } from '../storage/insert.ts';
import { deleteCoveringCheckpoints } from '../tree/checkpoint-validity.ts';
import { ROOT_POSITION, type TreePosition } from '../tree/segment-tree.ts';
import { readTree, renumberChildMessages, saveTree, selectChildMessages } from '../tree/segments.ts';
import { withLockedDeletion, type Deletion } from './deletions.ts';
import {
  insertDeletedSwipes,
  listRecordKeys,
  readDeletedMessages,
  readDeletedSwipes,
  restoreSwipeRecords,
} from './records.ts';

function createDependencyError(messageId: string): ApiError {
  return new ApiError(
    'CONFLICT',
    `This deletion cannot be undone, because a later one removed or moved the adjacent message ${quoteValue(messageId)}. Undo the later deletion first.`,
  );
}

/** Checks all runs before the first is restored, so that a conflict does not leave a partial restore. */
async function assertRestorable(
  { tx, conversation }: ConversationTransaction,
  deletionId: string,
): Promise<void> {
  const [[orphanRun], orphanLeases] = await Promise.all([
    tx.query<{ parentId: string }>(sql`
      SELECT parent_id FROM deleted_runs r WHERE deletion_id = ${deletionId} AND parent_id IS NOT NULL
        AND (SELECT id FROM messages WHERE id = r.parent_id) IS NULL
        AND (SELECT deletion_id FROM deleted_runs WHERE id = (SELECT run_id FROM deleted_records WHERE id = r.parent_id))
          IS DISTINCT FROM deletion_id
      LIMIT 1`),
    // A run that has not yet noticed the deletion of its swipe would write to the restored one.
    tx.query(sql`
      SELECT FROM leases WHERE conversation_id = ${conversation.id}
        AND (SELECT id FROM swipes WHERE id = swipe_id) IS NULL`),
  ]);
  if (orphanRun) throw createDependencyError(orphanRun.parentId);
  if (orphanLeases.length > 0)
    throw new ApiError('CONFLICT', 'A deleted reply is still being stopped. Try again in a few seconds.');
}

async function restoreSwipe(
  conversationTx: ConversationTransaction,
  run: DeletedRunModel,
  { selectedId }: Deletion,
): Promise<void> {
  const { tx } = conversationTx;
  const message = (await readMessage(tx, run.parentId!))!;
  const swipe = (await readDeletedSwipes(tx, (await listRecordKeys(tx, run.id)).swipeKeys))[0]!;
  const laterSwipes = await tx.query(
    sql`UPDATE swipes SET index = index + 1 WHERE message_id = ${message.id} AND number > ${swipe.number} RETURNING 1`,
  );
  insertDeletedSwipes(conversationTx, [{ ...swipe, index: message.swipeCount - laterSwipes.length }]);
  const selectedSwipe = selectedId ? swipe : message.selectedSwipe;
  saveSwipeSelection(
    conversationTx,
    { ...message, selectedSwipe, swipeCount: message.swipeCount + 1 },
    swipe,
  );
}

/** Returns the current positions of the run's parent and children, and whether the parent has no child. */
async function findNeighbors(
  { tx, conversation }: ConversationTransaction,
  { parentId, childIds }: DeletedRunModel,
): Promise<{ parent: TreePosition; children: TreePosition[]; isParentLeaf: boolean }> {
  const [parent] = parentId
    ? await tx.query<TreePosition>(sql`SELECT segment_id, position FROM messages WHERE id = ${parentId}`)
    : [ROOT_POSITION];
  if (!parent) throw createDependencyError(parentId!);
  const siblings = await tx.query<TreePosition & { id: string }>(
    selectChildMessages(conversation.id, parent),
  );
  const children = childIds.map((id) => {
    const child = siblings.find((sibling) => sibling.id === id);
    if (!child) throw createDependencyError(id);
    return child;
  });
  return { parent, children, isParentLeaf: siblings.length === 0 };
}

async function restoreMessages(conversationTx: ConversationTransaction, run: DeletedRunModel): Promise<void> {
  const { tx, conversation } = conversationTx;
  const [tree, neighbors, { messageKeys, swipeKeys }] = await Promise.all([
    readTree(tx, conversation.id),
    findNeighbors(conversationTx, run),
    listRecordKeys(tx, run.id),
  ]);
  const { parent } = neighbors;
  const messages = await readDeletedMessages(tx, messageKeys);
  const { id: firstId, position } = messages[0]!;
  const segment = tree.insertRun({
    ...neighbors,
    parentRank: run.parentId
      ? await countMessagesThrough(conversationTx, tree.get(parent.segmentId!), parent)
      : 0,
    position,
    messageCount: messages.length,
    activationSequence: run.activationSequence,
  });
  saveTree(conversationTx, tree, tree.get(conversation.leafId));
  insertMessages(
    conversationTx,
    messages.map((message) => ({ ...message, segmentId: segment.id, branchIndex: 0, branchCount: 1 })),
  );
  await restoreSwipeRecords(conversationTx, swipeKeys);
  renumberChildMessages(conversationTx, parent);
  if (run.childIds.length > 0) {
    renumberChildMessages(conversationTx, { segmentId: segment.id, position });
    // Summaries that were written since the deletion omit the message.
    deleteCoveringCheckpoints(conversationTx, firstId);
  }
  if (messages.some(({ pinned }) => pinned))
    await assertWithinPinLimit(conversationTx, 0, 'With the restored messages, the conversation');
  conversationTx.emit({ kind: 'MESSAGES_RESTORED', messageId: firstId });
}

/** Restores the selection and the derived title, and deletes `deletion`. */
async function finishRestore(conversationTx: ConversationTransaction, deletion: Deletion): Promise<void> {
  const { tx, conversation } = conversationTx;
  const { id, kind, selectedId, isTitleReplaced } = deletion;
  const lastMessage = kind !== 'SWIPE' && selectedId && (await readMessage(tx, selectedId));
  if (lastMessage) await activateBranch(conversationTx, lastMessage);
  if (isTitleReplaced && !conversation.hasCustomTitle && !conversation.titleSourceTime)
    await replaceDeletedTitle(conversationTx);
  await tx.prisma.deletion.deleteMany({ where: { id } });
}

/**
 * Restores one run in each transaction, parents first. If a quota or a concurrent change interrupts it, the
 * remaining runs stay in the deletion, and another call restores them.
 */
export async function restoreDeletion(db: Database, viewer: Viewer, id: string): Promise<Conversation> {
  for (let isFirstRun = true; ; isFirstRun = false) {
    const conversation = await withLockedDeletion(db, viewer, id, async (conversationTx, deletion) => {
      const { tx } = conversationTx;
      if (isFirstRun) await assertRestorable(conversationTx, id);
      const [run, nextRun] = await tx.prisma.deletedRun.findMany({
        where: { deletionId: id },
        orderBy: { number: 'desc' },
        take: 2,
      });
      if (deletion.kind === 'SWIPE') await restoreSwipe(conversationTx, run!, deletion);
      else await restoreMessages(conversationTx, run!);
      if (nextRun) await tx.prisma.deletedRun.deleteMany({ where: { id: run!.id } });
      else await finishRestore(conversationTx, deletion);
      return nextRun ? undefined : conversationTx.conversation;
    });
    if (conversation) return conversation;
    await yieldToEventLoop();
  }
}
