// Changes a conversation's messages without starting a reply.
import { isDeepStrictEqual } from 'node:util';
import type { Database } from '../db/database.ts';
import { withDiskReserve } from '../db/with-disk-reserve.ts';
import type { Part } from '../domain/parts.ts';
import type { Conversation, Message, Swipe } from '../domain/records.ts';
import { closeOpenToolCalls } from '../domain/tool-status.ts';
import type { FileServices } from '../files/files.ts';
import { toMessageDrafts } from '../gateway/drafts.ts';
import {
  addSwipe,
  buildConversation,
  purgeSwipe,
  startConversation,
  withLockedConversation,
  withLockedSwipe,
} from '../history/index.ts';
import { ApiError } from '../lib/errors.ts';
import type { Json } from '../lib/json.ts';
import type { Viewer } from '../lib/viewer.ts';
import { appendToActivePath, readLastMessages } from './append.ts';
import type { ResponseInput } from './start.ts';

export async function createConversationFromInput(
  { db, files }: FileServices,
  viewer: Viewer,
  { entries, results }: ResponseInput,
  metadata: Json,
): Promise<Conversation> {
  const conversation = buildConversation(viewer, { metadata });
  const drafts = await toMessageDrafts(files, viewer.userId, entries);
  await startConversation(db, viewer, conversation, (conversationTx) =>
    appendToActivePath(conversationTx, { results, drafts }),
  );
  return conversation;
}

/** Returns the added messages, preceded by the message that received `results`, if there are any. */
export async function appendInput(
  { db, files }: FileServices,
  viewer: Viewer,
  { id }: Conversation,
  { entries, results }: ResponseInput,
): Promise<Message[]> {
  const drafts = await toMessageDrafts(files, viewer.userId, entries);
  return withLockedConversation(db, viewer, id, async (conversationTx) => {
    const messages = await appendToActivePath(conversationTx, {
      results,
      drafts,
      allowsUnansweredCalls: true,
    });
    if (results.length === 0) return messages;
    conversationTx.scheduleQuotaCheck('storage');
    return readLastMessages(conversationTx, drafts.length + 1);
  });
}

/** Permanently deletes `swipe`, and keeps `remainingParts` in a new one. The message's other swipes are kept. */
export async function deleteParts(
  db: Database,
  viewer: Viewer,
  swipe: Swipe,
  remainingParts: Part[],
): Promise<void> {
  if (remainingParts.length > 0 && swipe.status === 'STREAMING')
    throw new ApiError('CONFLICT', 'The item belongs to a response in progress. Wait for it, or cancel it.');
  await withLockedSwipe(withDiskReserve(db), viewer, swipe.id, (conversationTx, message, lockedSwipe) => {
    // `remainingParts` was computed without the lock. Deleting a whole reply also ends it, so it may have grown.
    const isWholeStream = remainingParts.length === 0 && swipe.status === 'STREAMING';
    if (
      !isWholeStream &&
      (lockedSwipe.status !== swipe.status || !isDeepStrictEqual(lockedSwipe.parts, swipe.parts))
    )
      throw new ApiError('CONFLICT', "The item's response changed during the deletion. Try again.");
    if (remainingParts.length === 0) return purgeSwipe(conversationTx, message, lockedSwipe);
    const draft = { parts: closeOpenToolCalls(remainingParts), model: swipe.model };
    const added = addSwipe(conversationTx, message, draft, { select: message.selectedSwipe.id === swipe.id });
    return purgeSwipe(conversationTx, added.message, lockedSwipe);
  });
}
