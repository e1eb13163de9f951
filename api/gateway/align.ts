// Aligns a request with the conversation that it names, when it matches no exchange recorded there.
import type { Queryable } from '../db/database.ts';
import type { Message } from '../domain/records.ts';
import {
  addBranch,
  addMessages,
  MAX_POSITION,
  readMessages,
  selectIdsAfter,
  selectIdsBefore,
  type ConversationTransaction,
  type MessageDraft,
} from '../history/index.ts';
import type { ExchangeIndex } from './exchanges.ts';
import { addRepeatedReply, extendFromAnchor, type MergeResult } from './merge-transcript.ts';
import { hashMessage, matchesSwipe, type Transcript } from './transcript.ts';

/** `startIndex` is the index of the first entry for which `storeAlignedRequest` needs a draft. */
export type Alignment = { startIndex: number } & (
  | { action: 'append' }
  /** `extend`: the entry at `startIndex` is `message`, possibly with new tool results. */
  | { action: 'extend' | 'reroll' | 'branch'; message: Message }
);

/** Messages read beyond the request's length, because stored system messages are not compared. */
const EXTRA_MESSAGE_COUNT = 20;

function getMessageDigest({ role, selectedSwipe: { parts } }: Message): string {
  return hashMessage({ role, parts }, { includeResults: false });
}

function countCommonPrefix(left: string[], right: string[]): number {
  const mismatchIndex = left.findIndex((digest, index) => digest !== right[index]);
  return mismatchIndex === -1 ? left.length : mismatchIndex;
}

/** The length of the longest suffix of `stored` that is a prefix of `requested`. */
function countOverlap(stored: string[], requested: string[]): number {
  const startIndex = stored.findIndex((_digest, start) =>
    stored.every((digest, index) => index < start || digest === requested[index - start]),
  );
  return startIndex === -1 ? 0 : stored.length - startIndex;
}

/** Compares the request with both ends of the active path. Its cost depends only on the request's length. */
export async function alignRequest(
  db: Queryable,
  conversationId: string,
  { entries }: Transcript,
): Promise<Alignment> {
  const entryIndexes = entries.flatMap(({ role }, index) => (role === 'SYSTEM' ? [] : [index]));
  const requestHashes = entryIndexes.map((index) => hashMessage(entries[index]!, { includeResults: false }));
  const limit = entries.length + EXTRA_MESSAGE_COUNT;
  const isCompared = ({ role }: Message): boolean => role !== 'SYSTEM';

  const tail = (await readMessages(db, selectIdsBefore({ conversationId }, MAX_POSITION, limit))).filter(
    isCompared,
  );
  const tailDigests = tail.map(getMessageDigest);
  const lastMessage = tail.at(-1);
  const overlapCount = countOverlap(tailDigests, requestHashes);
  if (lastMessage && overlapCount > 0) {
    const index = entryIndexes[overlapCount - 1]!;
    return lastMessage.role === 'ASSISTANT' && matchesSwipe(entries[index], lastMessage.selectedSwipe)
      ? { action: 'extend', message: lastMessage, startIndex: index }
      : { action: 'append', startIndex: index + 1 };
  }
  // A single message may be the same answer given twice, such as "yes", so it is no evidence of a repeat.
  if (requestHashes.length <= 1) return { action: 'append', startIndex: 0 };
  if (
    lastMessage?.role === 'ASSISTANT' &&
    countOverlap(tailDigests.slice(0, -1), requestHashes) === requestHashes.length
  )
    return { action: 'reroll', message: lastMessage, startIndex: entries.length };

  const head = (await readMessages(db, selectIdsAfter({ conversationId }, -1, limit))).filter(isCompared);
  const sharedCount = countCommonPrefix(requestHashes, head.map(getMessageDigest));
  const message = head[sharedCount];
  return sharedCount > 0 && message
    ? { action: 'branch', message, startIndex: entryIndexes[sharedCount - 1]! + 1 }
    : { action: 'append', startIndex: 0 };
}

/** `drafts` holds the entries from `alignment.startIndex` on, and then the new reply. */
export async function storeAlignedRequest(
  conversationTx: ConversationTransaction,
  alignment: Alignment,
  request: { transcript: Transcript; exchanges: ExchangeIndex; drafts: MessageDraft[] },
): Promise<MergeResult> {
  const { drafts } = request;
  if (alignment.action === 'reroll')
    return addRepeatedReply(conversationTx, alignment.message, true, drafts[0]!.swipe);
  let addedMessages: Message[];
  if (alignment.action === 'append') {
    addedMessages = addMessages(conversationTx, drafts);
  } else if (alignment.action === 'branch') {
    addedMessages = await addBranch(conversationTx, alignment.message, drafts);
  } else {
    const { message, startIndex: depth } = alignment;
    const anchor = { depth, swipe: message.selectedSwipe, systemKey: '', isEchoed: true };
    addedMessages = await extendFromAnchor(conversationTx, message, anchor.swipe, undefined, {
      ...request,
      anchor,
    });
  }
  const message = addedMessages.at(-1)!;
  return { message, reply: message.selectedSwipe };
}
