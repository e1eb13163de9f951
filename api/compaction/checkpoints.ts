// Creates, edits and deletes checkpoints. `history/tree/checkpoint-validity.ts` invalidates them on history
// changes.
import { v7, validate } from 'uuid';
import type { Checkpoint, ContextRow } from '../context/records.ts';
import { readChildPage } from '../db/child-pages.ts';
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import type { Conversation } from '../domain/records.ts';
import { withLockedConversation, type ConversationTransaction } from '../history/index.ts';
import { createInputError, createNotFoundError } from '../lib/errors.ts';
import { assertInputAtMost, LIMITS } from '../lib/limits.ts';
import type { ForwardPageArgs, Page } from '../lib/paging.ts';
import { sanitizeForPostgres } from '../lib/text.ts';
import type { Viewer } from '../lib/viewer.ts';
import { pauseCompaction } from './state.ts';

/** An undo or a stop pauses automatic compaction until this many more messages are added. */
const PAUSE_MESSAGE_COUNT = 20;

/** Matches a checkpoint whose covered messages are all in their original state. */
const IS_VALID = { originalStates: { equals: {} } };

async function deleteUnfinishedCheckpoints({ tx, conversation }: ConversationTransaction): Promise<void> {
  await tx.prisma.checkpoint.deleteMany({ where: { conversationId: conversation.id, summary: null } });
}

/**
 * Inserts a checkpoint without a summary and returns its id. It exists during the model request, so that a
 * concurrent change to a covered message invalidates it like any other checkpoint.
 */
export async function beginCheckpoint(
  conversationTx: ConversationTransaction,
  { segmentId, position }: ContextRow,
  model: string,
): Promise<string> {
  const id = v7();
  await deleteUnfinishedCheckpoints(conversationTx);
  await conversationTx.tx.prisma.checkpoint.createMany({
    data: { id, conversationId: conversationTx.conversation.id, segmentId, position, model },
  });
  return id;
}

/**
 * Stores the summary. `lastRow` may precede the row given to `beginCheckpoint`. Returns false if the checkpoint
 * was invalidated or deleted in the meantime.
 */
export async function finishCheckpoint(
  conversationTx: ConversationTransaction,
  { id, summary, keptIds, hasGap }: Pick<Checkpoint, 'id' | 'summary' | 'keptIds' | 'hasGap'>,
  lastRow: ContextRow,
): Promise<boolean> {
  const { count } = await conversationTx.tx.prisma.checkpoint.updateMany({
    where: { id, ...IS_VALID },
    data: { summary, keptIds, hasGap, segmentId: lastRow.segmentId, position: lastRow.position },
  });
  if (count > 0) conversationTx.emit({ kind: 'CHECKPOINT_CHANGED' });
  return count > 0;
}

/** Runs `write`, which returns its row count, under the lock of the checkpoint's conversation. */
async function changeCheckpoint(
  db: Database,
  viewer: Viewer,
  id: string,
  write: (conversationTx: ConversationTransaction) => Promise<number>,
): Promise<Conversation> {
  const checkpoint = validate(id)
    ? await db.prisma.checkpoint.findFirst({
        where: { id, conversation: { ownerId: viewer.userId } },
        select: { conversationId: true },
      })
    : null;
  if (!checkpoint) throw createNotFoundError('checkpoint', id);
  return withLockedConversation(db, viewer, checkpoint.conversationId, async (conversationTx) => {
    // An unfinished checkpoint may be based on the summary that is being changed.
    await deleteUnfinishedCheckpoints(conversationTx);
    if ((await write(conversationTx)) === 0) throw createNotFoundError('checkpoint', id);
    conversationTx.emit({ kind: 'CHECKPOINT_CHANGED' });
    return conversationTx.conversation;
  });
}

export function editSummary(
  db: Database,
  viewer: Viewer,
  id: string,
  summary: string,
): Promise<Conversation> {
  if (!summary.trim())
    throw createInputError('summary must not be empty. To remove it, undo the checkpoint.', 'summary');
  assertInputAtMost('summary', Buffer.byteLength(summary), LIMITS.summaryBytes, 'bytes');
  return changeCheckpoint(db, viewer, id, async ({ tx }) => {
    const data = { summary: sanitizeForPostgres(summary), edited: true };
    return (await tx.prisma.checkpoint.updateMany({ where: { id }, data })).count;
  });
}

function pauseAutomaticCompaction({ tx, conversation }: ConversationTransaction): void {
  pauseCompaction(tx, conversation.id, conversation.nextPosition + PAUSE_MESSAGE_COUNT);
}

/** Deletes the checkpoint, so that the previous one, if any, applies again. */
export function undoCheckpoint(db: Database, viewer: Viewer, id: string): Promise<Conversation> {
  return changeCheckpoint(db, viewer, id, async (conversationTx) => {
    const { prisma } = conversationTx.tx;
    const isValid = (await prisma.checkpoint.deleteMany({ where: { id, ...IS_VALID } })).count > 0;
    if (isValid) pauseAutomaticCompaction(conversationTx);
    return isValid ? 1 : (await prisma.checkpoint.deleteMany({ where: { id } })).count;
  });
}

/** Lists the checkpoints of `conversation` whose summary was edited, valid or not, newest first. */
export async function listEditedCheckpoints(
  db: Database,
  conversation: Conversation,
  args: ForwardPageArgs,
): Promise<Page<Checkpoint>> {
  return readChildPage(
    db,
    {
      table: 'checkpoints',
      parent: ['conversation_id', conversation.id],
      condition: sql`edited`,
      cursorKind: 'checkpoint',
    },
    args,
    async (query) =>
      (await db.prisma.checkpoint.findMany(query)).map((row) => ({
        ...row,
        summary: row.summary ?? '',
        createdAt: row.createdAt.toISOString(),
      })),
  );
}

/** Stops the active run, if any. Finished checkpoints are kept. */
export function stopCompaction(db: Database, viewer: Viewer, conversationId: string): Promise<Conversation> {
  return withLockedConversation(db, viewer, conversationId, async (conversationTx) => {
    await deleteUnfinishedCheckpoints(conversationTx);
    pauseAutomaticCompaction(conversationTx);
    conversationTx.emit({ kind: 'COMPACTION_ENDED' });
    return conversationTx.conversation;
  });
}
