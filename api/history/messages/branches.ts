import type { Database } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import type { Conversation, Message } from '../../domain/records.ts';
import type { Viewer } from '../../lib/viewer.ts';
import { withLockedMessage, type ConversationTransaction } from '../storage/conversation-transaction.ts';
import { findLastActiveLeaf } from '../tree/last-active-leaf.ts';
import type { Segment, TreePosition } from '../tree/segment-tree.ts';
import {
  activateLeaf,
  createSegment,
  findParentPosition,
  readSegment,
  renumberChildMessages,
  saveSegments,
} from '../tree/segments.ts';
import { addMessages, type MessageDraft } from './messages.ts';

/** Adds `drafts` as a new branch whose first message is a sibling of `message`, and activates it. */
export async function addBranch(
  conversationTx: ConversationTransaction,
  message: Message,
  drafts: MessageDraft[],
): Promise<Message[]> {
  const { tx, conversation } = conversationTx;
  const [segment, fork] = await Promise.all([
    readSegment(tx, conversation.id, message.segmentId),
    findParentPosition(tx, message),
  ]);
  const sharedCount =
    fork.segmentId === segment.id
      ? await countMessagesThrough(conversationTx, segment, fork)
      : segment.sharedCount;
  const branch = await createSegment(conversationTx, fork, sharedCount);
  saveSegments(tx, conversation.id, [branch]);
  activateLeaf(conversationTx, branch);

  const [first, ...rest] = addMessages(conversationTx, drafts);
  renumberChildMessages(conversationTx, fork);
  conversationTx.emit({ kind: 'BRANCH_SELECTED', messageId: first!.id });
  return [{ ...first!, branchIndex: message.branchCount, branchCount: message.branchCount + 1 }, ...rest];
}

/** Counts the messages of `segment` up to and including `target`, scanning from the nearer end. */
export async function countMessagesThrough(
  { tx, conversation }: ConversationTransaction,
  segment: Segment,
  target: TreePosition,
): Promise<number> {
  const isNearStart = target.position - segment.id < segment.messageCount / 2;
  const [row] = await tx.query<{ count: number }>(sql`
    SELECT count(*) FROM messages WHERE conversation_id = ${conversation.id} AND segment_id = ${segment.id}
      AND ${isNearStart ? sql`position <= ${target.position}` : sql`position > ${target.position}`}`);
  return isNearStart ? row!.count : segment.messageCount - row!.count;
}

/** Activates the most recently active path through `message`. */
export async function activateBranch(
  conversationTx: ConversationTransaction,
  message: Message,
): Promise<Conversation> {
  const { conversation } = conversationTx;
  if (message.segmentId === conversation.leafId) return conversation;
  const leaf = await findLastActiveLeaf(conversationTx.tx, conversation, message);
  if (leaf.id !== conversation.leafId) {
    activateLeaf(conversationTx, leaf);
    conversationTx.emit({ kind: 'BRANCH_SELECTED', messageId: message.id });
  }
  return conversation;
}

export function selectBranch(db: Database, viewer: Viewer, messageId: string): Promise<Conversation> {
  return withLockedMessage(db, viewer, messageId, activateBranch);
}
