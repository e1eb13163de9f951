import { getAnswerText } from '../domain/parts.ts';
import type { Message, Swipe } from '../domain/records.ts';
import {
  addBranch,
  addMessages,
  addSwipe,
  emitDirectiveEvents,
  updateSwipeContent,
  type ConversationTransaction,
  type MessageDraft,
  type SwipeDraft,
} from '../history/index.ts';

export type CaptureTarget =
  /** Appends to the active path or, with `insteadOf`, adds a sibling branch of that prompt. */
  | { prompt?: MessageDraft; insteadOf?: Message }
  /** Adds a swipe to `reply`. `previousSwipe` is the swipe from a less complete capture of the same stream. */
  | { reply: Message; previousSwipe?: Swipe };

export interface StoredCapture {
  prompt?: Message;
  message: Message;
  swipe: Swipe;
}

/** Returns true if `draft` extends the text of `swipe`, so that overwriting `swipe` loses nothing. */
function isExtendedBy(swipe: Swipe, draft: SwipeDraft): boolean {
  return swipe.status !== 'STREAMING' && getAnswerText(draft.parts).startsWith(getAnswerText(swipe.parts));
}

async function writeReply(
  conversationTx: ConversationTransaction,
  draft: SwipeDraft,
  target: CaptureTarget,
): Promise<StoredCapture> {
  if (!('reply' in target)) {
    const { prompt, insteadOf } = target;
    const drafts = [...(prompt ? [prompt] : []), { role: 'ASSISTANT' as const, swipe: draft }];
    const addedMessages = insteadOf
      ? await addBranch(conversationTx, insteadOf, drafts)
      : addMessages(conversationTx, drafts);
    const message = addedMessages.at(-1)!;
    return { prompt: addedMessages.at(-2), message, swipe: message.selectedSwipe };
  }
  const { reply, previousSwipe } = target;
  if (!previousSwipe || !isExtendedBy(previousSwipe, draft))
    return addSwipe(conversationTx, reply, draft, { select: true });
  const swipe = { ...previousSwipe, ...draft };
  updateSwipeContent(conversationTx, swipe);
  conversationTx.scheduleQuotaCheck('storage');
  conversationTx.touch();
  conversationTx.emit({ kind: 'MESSAGE_UPDATED', messageId: reply.id, swipeId: swipe.id });
  return { message: reply.selectedSwipe.id === swipe.id ? { ...reply, selectedSwipe: swipe } : reply, swipe };
}

/** Stores a new or extended reply at `target`, and emits `REPLY_ENDED` and the directive events. */
export async function storeCapturedReply(
  conversationTx: ConversationTransaction,
  draft: SwipeDraft,
  target: CaptureTarget,
): Promise<StoredCapture> {
  const storedCapture = await writeReply(conversationTx, draft, target);
  conversationTx.emit({
    kind: 'REPLY_ENDED',
    messageId: storedCapture.message.id,
    swipeId: storedCapture.swipe.id,
  });
  await emitDirectiveEvents(conversationTx, storedCapture.swipe);
  return storedCapture;
}
