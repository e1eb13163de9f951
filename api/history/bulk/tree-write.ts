// Inserts messages with all their swipes, into a new or an existing conversation.
import type { Transaction } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import type { PortableMessage, TreeSwipe } from '../../domain/conversation-tree.ts';
import type { Conversation, Swipe } from '../../domain/records.ts';
import { toEndedContent } from '../../domain/tool-status.ts';
import { createNotFoundError } from '../../lib/errors.ts';
import { NO_QUOTAS, type QuotaTransaction } from '../../quotas/quotas.ts';
import { countMessagesThrough } from '../messages/branches.ts';
import { assertRolesAllowed } from '../messages/messages.ts';
import { buildSwipe, type SwipeDraft } from '../messages/swipes.ts';
import { ConversationTransaction } from '../storage/conversation-transaction.ts';
import { insertConversation, insertMessages, insertSwipes } from '../storage/insert.ts';
import { linkSegments, type LinkedSegment } from '../tree/segment-links.ts';
import { ROOT_POSITION, type Segment, type TreePosition } from '../tree/segment-tree.ts';
import {
  activateLeaf,
  createSegment,
  readSegment,
  renumberChildMessages,
  saveSegments,
  selectChildMessages,
} from '../tree/segments.ts';
import type { MessageLocation } from './tree-layout.ts';

export interface NewMessage extends PortableMessage {
  id: string;
  createdAt: Date;
}

export function toSwipeDraft(swipe: TreeSwipe, createdAt: Date): SwipeDraft {
  const { parts, status = 'COMPLETE' } = swipe;
  return Object.assign({}, swipe, toEndedContent({ status, parts }), {
    createdAt: swipe.createdAt ?? createdAt,
  });
}

export function insertFullMessages(
  quotaTx: QuotaTransaction,
  conversationId: string,
  messages: NewMessage[],
  locations: MessageLocation[],
): void {
  const allSwipes: Swipe[] = [];
  const rows = messages.map((message, index) => {
    const { id, role, createdAt } = message;
    const swipes = message.swipes.map((swipe, number) =>
      buildSwipe(
        { id, conversationId, nextSwipeNumber: number, swipeCount: number },
        toSwipeDraft(swipe, createdAt),
      ),
    );
    for (const swipe of swipes) allSwipes.push(swipe);
    return {
      id,
      conversationId,
      role,
      createdAt,
      name: message.name ?? null,
      source: message.source ?? 'TEXT',
      pinned: message.pinned ?? false,
      hidden: message.hidden ?? false,
      context: message.context,
      metadata: message.metadata ?? null,
      selectedSwipe: swipes[message.selected]!,
      swipeCount: swipes.length,
      nextSwipeNumber: swipes.length,
      ...locations[index]!,
    };
  });
  insertMessages(quotaTx, rows);
  insertSwipes(quotaTx, allSwipes);
}

/** Inserts `conversation` in the `IMPORTING` state, which is invisible until `publishDraft`. */
export function beginDraft(quotaTx: QuotaTransaction, conversation: Conversation, segments: Segment[]): void {
  insertConversation(quotaTx, conversation, 'IMPORTING');
  saveSegments(quotaTx.tx, conversation.id, linkSegments(segments));
}

export async function publishDraft(tx: Transaction, conversation: Conversation): Promise<void> {
  tx.write(sql`UPDATE conversations SET state = 'LIVE' WHERE id = ${conversation.id}`);
  await ConversationTransaction.apply(tx, conversation, NO_QUOTAS, (conversationTx) =>
    conversationTx.emit({ kind: 'CONVERSATION_CREATED' }),
  );
}

export function discardDraft(tx: Transaction, id: string): void {
  tx.write(sql`UPDATE conversations SET state = 'PURGING' WHERE id = ${id} AND state = 'IMPORTING'`);
}

async function getTreePosition({ tx }: ConversationTransaction, messageId: string): Promise<TreePosition> {
  const [position] = await tx.query<TreePosition>(
    sql`SELECT segment_id, position FROM messages WHERE id = ${messageId}`,
  );
  if (!position) throw createNotFoundError('message', messageId);
  return position;
}

/** Returns the segment for messages that follow `fork`: its own if `fork` has no child, or else a new one. */
async function findOrAddSegmentAfter(
  conversationTx: ConversationTransaction,
  fork: TreePosition,
): Promise<LinkedSegment> {
  const { tx, conversation } = conversationTx;
  const [segment, children] = await Promise.all([
    readSegment(tx, conversation.id, fork.segmentId ?? conversation.leafId),
    tx.query(sql`${selectChildMessages(conversation.id, fork)} LIMIT 1`),
  ]);
  if (children.length === 0) return segment;
  const rank = fork.segmentId === null ? 0 : await countMessagesThrough(conversationTx, segment, fork);
  return createSegment(conversationTx, fork, rank);
}

/**
 * Inserts a chain of `messages` under `parentId`, or at the root if it is null. If `activate` is true, the
 * active path then ends with them.
 */
export async function insertMessagesAfter(
  conversationTx: ConversationTransaction,
  parentId: string | null,
  messages: NewMessage[],
  activate: boolean,
): Promise<void> {
  const { tx, conversation } = conversationTx;
  assertRolesAllowed(conversation, messages);
  const fork = parentId === null ? ROOT_POSITION : await getTreePosition(conversationTx, parentId);
  const segment = await findOrAddSegmentAfter(conversationTx, fork);
  const { nextPosition, leafId } = conversation;
  segment.messageCount += messages.length;
  saveSegments(tx, conversation.id, [segment]);
  if (activate || segment.id === leafId) activateLeaf(conversationTx, segment);

  const locations = messages.map((_, offset) => ({
    segmentId: segment.id,
    position: nextPosition + offset,
    branchIndex: 0,
    branchCount: 1,
  }));
  insertFullMessages(conversationTx, conversation.id, messages, locations);
  renumberChildMessages(conversationTx, fork);
  conversationTx.update({ nextPosition: nextPosition + messages.length });
  conversationTx.touch();
  conversationTx.emit(
    conversation.leafId === leafId
      ? { kind: 'MESSAGES_ADDED' }
      : { kind: 'BRANCH_SELECTED', messageId: messages[0]!.id },
  );
}
