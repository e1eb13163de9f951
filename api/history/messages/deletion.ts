import type { Database } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import { withDiskReserve } from '../../db/with-disk-reserve.ts';
import type { Conversation, Message, Swipe } from '../../domain/records.ts';
import { ApiError } from '../../lib/errors.ts';
import { takeWithinBytes } from '../../lib/prefix.ts';
import { yieldToEventLoop } from '../../lib/time-slice.ts';
import type { Viewer } from '../../lib/viewer.ts';
import {
  withLockedConversation,
  withLockedMessage,
  type ConversationTransaction,
} from '../storage/conversation-transaction.ts';
import {
  createPendingDeletion,
  saveDeletedRun,
  type DeletionOptions,
  type DeletionResult,
  type PendingDeletion,
} from '../storage/deleted-runs.ts';
import { sumBytes } from '../storage/row-sizes.ts';
import { invalidateSearchIndex } from '../storage/search-deletions.ts';
import { buildMessageDeletion, STORED_MESSAGE_BYTES } from '../storage/size.ts';
import { deleteCoveringCheckpoints } from '../tree/checkpoint-validity.ts';
import {
  ROOT_POSITION,
  type SegmentTail,
  type SegmentTree,
  type TreePosition,
} from '../tree/segment-tree.ts';
import {
  findParentPosition,
  readTree,
  renumberChildMessages,
  saveTree,
  selectChildMessages,
} from '../tree/segments.ts';
import { isTitleDerivedFrom, replaceDeletedTitle } from './derived-title.ts';
import { deleteLockedSwipe } from './swipes.ts';

/** The limits of one transaction. A message is never split, so a batch has at least one. */
const BATCH_LIMITS = { messages: 200, bytes: 2 ** 20, segments: 25 };

type MessageKey = Pick<Message, 'id' | 'conversationId' | 'segmentId' | 'position' | 'createdAt'>;

interface DeletedRun {
  firstMessageId: string;
  parent: TreePosition;
  isTitleReplaced: boolean;
}

/** Deletes the rows of `messages`, which are consecutive in one segment. The caller updates `tree`. */
async function deleteRun(
  conversationTx: ConversationTransaction,
  deletion: PendingDeletion | undefined,
  tree: SegmentTree,
  messages: MessageKey[],
  childIds: string[] = [],
): Promise<DeletedRun> {
  const { tx, conversation } = conversationTx;
  const firstMessage = messages[0]!;
  const messageIds = messages.map(({ id }) => id);
  const swipeCondition = sql`s.message_id = ANY (${messageIds}::uuid[])`;
  const [parent, isTitleReplaced] = await Promise.all([
    findParentPosition(tx, firstMessage),
    isTitleDerivedFrom(conversationTx, swipeCondition),
  ]);
  const endsActivePath = firstMessage.segmentId === conversation.leafId && childIds.length === 0;
  if (deletion)
    saveDeletedRun(conversationTx, deletion, {
      messageIds,
      swipeCondition,
      parentId: sql`(
        SELECT id FROM messages
        WHERE conversation_id = ${conversation.id} AND segment_id = ${parent.segmentId} AND position = ${parent.position})`,
      childIds,
      activationSequence: tree.get(firstMessage.segmentId).activationSequence,
      selectedId: endsActivePath ? messageIds.at(-1) : undefined,
      isTitleReplaced,
    });
  deleteCoveringCheckpoints(conversationTx, firstMessage.id);
  tx.write(buildMessageDeletion(conversation.id, messageIds));
  invalidateSearchIndex(
    tx,
    conversation,
    messages.map(({ createdAt }) => createdAt),
  );
  return { firstMessageId: firstMessage.id, parent, isTitleReplaced };
}

/** Runs `prune`, which deletes descendants of `target`, and saves the resulting tree and title. */
async function pruneTree(
  conversationTx: ConversationTransaction,
  target: TreePosition,
  prune: (tree: SegmentTree) => Promise<DeletedRun[]>,
): Promise<void> {
  const { tx, conversation } = conversationTx;
  const tree = await readTree(tx, conversation.id);
  let runs: DeletedRun[] = [];
  const leaf = await tree.pruneAfter(target, conversation.leafId, async () => {
    runs = await prune(tree);
  });
  saveTree(conversationTx, tree, leaf);
  for (const { parent } of runs) renumberChildMessages(conversationTx, parent);
  conversationTx.recheckReplies();
  if (runs.some(({ isTitleReplaced }) => isTitleReplaced)) await replaceDeletedTitle(conversationTx);
}

async function deleteLockedMessage(
  conversationTx: ConversationTransaction,
  message: Message,
  deletion?: PendingDeletion,
): Promise<void> {
  const [parent, children] = await Promise.all([
    findParentPosition(conversationTx.tx, message),
    conversationTx.tx.query<{ id: string }>(selectChildMessages(message.conversationId, message)),
  ]);
  const childIds = children.map((child) => child.id);
  conversationTx.emit({ kind: 'MESSAGE_DELETED', messageId: message.id });
  await pruneTree(conversationTx, parent, async (tree) => {
    const run = await deleteRun(conversationTx, deletion, tree, [message], childIds);
    tree.removeMessage(message, parent);
    return [run];
  });
}

/** Deletes one message. Its children, on every branch, become children of its parent. */
export function deleteMessage(
  db: Database,
  viewer: Viewer,
  id: string,
  options: DeletionOptions = {},
): Promise<DeletionResult> {
  const deletion = createPendingDeletion(viewer, 'MESSAGE', options);
  return withLockedMessage(withDiskReserve(db), viewer, id, async (conversationTx, message) => {
    await deleteLockedMessage(conversationTx, message, deletion);
    return { deletionId: deletion?.id };
  });
}

/** Permanently deletes `swipe` and, only if it has no other swipe, `message`. */
export async function purgeSwipe(
  conversationTx: ConversationTransaction,
  message: Message,
  swipe: Swipe,
): Promise<void> {
  if (message.swipeCount === 1) await deleteLockedMessage(conversationTx, message);
  else await deleteLockedSwipe(conversationTx, message, swipe);
}

/**
 * Deletes one batch of the messages in `tails`, where parents precede children. It deletes leaves first, so that
 * every transaction commits a consistent tree.
 */
async function deleteTails(
  conversationTx: ConversationTransaction,
  deletion: PendingDeletion | undefined,
  tree: SegmentTree,
  tails: SegmentTail[],
): Promise<{ runs: DeletedRun[]; isFinished: boolean }> {
  const runs: DeletedRun[] = [];
  const remaining = { ...BATCH_LIMITS };
  for (const { segment, minPosition } of tails.toReversed()) {
    if (Object.values(remaining).some((amount) => amount <= 0)) return { runs, isFinished: false };
    const candidates = await conversationTx.tx.query<MessageKey & { bytes: number }>(sql`
      SELECT id, conversation_id, segment_id, position, created_at, ${STORED_MESSAGE_BYTES} AS bytes FROM messages m
      WHERE conversation_id = ${conversationTx.conversation.id} AND segment_id = ${segment.id} AND position >= ${minPosition}
      ORDER BY position DESC LIMIT ${remaining.messages + 1}`);
    const messages = takeWithinBytes(candidates.slice(0, remaining.messages), remaining.bytes).reverse();
    runs.push(await deleteRun(conversationTx, deletion, tree, messages));
    tree.truncateSegment(segment, messages.length);
    if (messages.length < candidates.length) return { runs, isFinished: false };
    remaining.messages -= messages.length;
    remaining.bytes -= sumBytes(messages);
    remaining.segments--;
  }
  return { runs, isFinished: true };
}

/**
 * Calls `deleteBatch` until it returns the conversation. An undoable deletion copies its content, so only its
 * first batch may use the disk reserve.
 */
async function deleteInBatches(
  db: Database,
  deletion: PendingDeletion | undefined,
  deleteBatch: (batchDb: Database) => Promise<Conversation | undefined>,
): Promise<DeletionResult & { conversation: Conversation }> {
  for (let batchDb = withDiskReserve(db); ; batchDb = deletion ? db : batchDb) {
    const conversation = await deleteBatch(batchDb);
    if (conversation) return { conversation, deletionId: deletion?.id };
    await yieldToEventLoop();
  }
}

/** Deletes a message and all its descendants. */
export function deleteBranch(
  db: Database,
  viewer: Viewer,
  id: string,
  options: DeletionOptions = {},
): Promise<DeletionResult & { conversation: Conversation }> {
  const deletion = createPendingDeletion(viewer, 'BRANCH', options);
  return deleteInBatches(db, deletion, (batchDb) =>
    withLockedMessage(batchDb, viewer, id, async (conversationTx, message) => {
      let result: Conversation | undefined;
      conversationTx.emit({ kind: 'BRANCH_DELETED', messageId: id });
      await pruneTree(conversationTx, await findParentPosition(conversationTx.tx, message), async (tree) => {
        const tails = tree
          .listSegmentsThrough(message)
          .map((segment) => ({ segment, minPosition: message.position }));
        const { runs, isFinished } = await deleteTails(conversationTx, deletion, tree, tails);
        if (isFinished) result = conversationTx.conversation;
        return runs;
      });
      return result;
    }),
  );
}

/** Deletes every message that is not on the active path. `deletionId` identifies no row if there was none. */
export function deleteInactiveBranches(
  db: Database,
  viewer: Viewer,
  conversationId: string,
  options: DeletionOptions = {},
): Promise<DeletionResult & { conversation: Conversation }> {
  const deletion = createPendingDeletion(viewer, 'INACTIVE_BRANCHES', options);
  let initialLeafId: number | undefined;
  return deleteInBatches(db, deletion, (batchDb) =>
    withLockedConversation(batchDb, viewer, conversationId, async (conversationTx) => {
      const { leafId } = conversationTx.conversation;
      // Continuing would delete the path that the caller meant to keep.
      if (leafId !== (initialLeafId ??= leafId))
        throw new ApiError(
          'CONFLICT',
          'Another branch was selected while the inactive branches were being deleted, so only some were deleted.',
        );
      let result: Conversation | undefined;
      await pruneTree(conversationTx, ROOT_POSITION, async (tree) => {
        const tails = tree.listInactiveTails(leafId);
        const { runs, isFinished } = await deleteTails(conversationTx, deletion, tree, tails);
        for (const run of runs)
          conversationTx.emit({ kind: 'BRANCH_DELETED', messageId: run.firstMessageId });
        if (isFinished) result = conversationTx.conversation;
        return runs;
      });
      return result;
    }),
  );
}
