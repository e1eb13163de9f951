// Merges a request into the conversation that it matches, without overwriting stored content.
import { sql } from '../db/sql.ts';
import type { Part } from '../domain/parts.ts';
import type { Message, Swipe } from '../domain/records.ts';
import { closeOpenToolCalls } from '../domain/tool-status.ts';
import {
  activateBranch,
  addBranch,
  addMessages,
  addSwipe,
  changeSettings,
  JOIN_SELECTED_SWIPE,
  joinById,
  MESSAGE_BYTES,
  readMessage,
  readMessages,
  selectChildMessages,
  selectIdsBefore,
  setSelectedSwipe,
  updateSwipeContent,
  type ConversationTransaction,
  type MessageDraft,
  type SwipeDraft,
} from '../history/index.ts';
import { LIMITS } from '../lib/limits.ts';
import { isExchange, type ExchangeIndex, type MatchedReply } from './exchanges.ts';
import {
  hashMessage,
  hashMessages,
  hashSystemPrompt,
  isEchoableCall,
  matchesSwipe,
  withToolResults,
  type Transcript,
} from './transcript.ts';

/** A prefix with this many branches is treated as a template: further requests get their own conversations. */
const MAX_BRANCHES = 100;
/** The path may be longer than the request, because it retains system messages that the client has dropped. */
const STORED_MESSAGES_PER_ENTRY = 4;
const EXTRA_STORED_MESSAGES = 100;
/** Exceeds the request limit, because stored replies include reasoning that clients do not send back. */
const MAX_COMPARED_BYTES = 2 * LIMITS.requestBytes;

export interface MergeInput {
  transcript: Transcript;
  exchanges: ExchangeIndex;
  anchor: MatchedReply;
  /** The entries from the anchor's depth on, and then the new reply. */
  drafts: MessageDraft[];
}

export interface MergeResult {
  message: Message;
  reply: Swipe;
  /** The swipe that was selected before `reply` was added. */
  fallbackSwipeId?: string;
}

/**
 * Returns true if the path before `message` equals the request's entries before the anchor. A path that
 * exceeds the row or byte limit is not read, and counts as changed.
 */
async function isHistoryUnchanged(
  { tx }: ConversationTransaction,
  message: Message,
  { transcript, anchor }: MergeInput,
): Promise<boolean> {
  const path = { conversationId: message.conversationId, leafId: message.segmentId };
  const maxCount = anchor.depth * STORED_MESSAGES_PER_ENTRY + EXTRA_STORED_MESSAGES;
  // The read includes `message`, so it is empty only if a limit is exceeded.
  const storedMessages = await readMessages(
    tx,
    sql`
      WITH sized AS MATERIALIZED (
        SELECT m.id, ${MESSAGE_BYTES} AS bytes
        FROM (${selectIdsBefore(path, message.position + 1, maxCount + 1)}) keys (id)
          ${joinById('messages', 'm', 'keys.id')} ${JOIN_SELECTED_SWIPE})
      SELECT id FROM sized
      WHERE (SELECT count(*) <= ${maxCount}::int AND sum(bytes) <= ${MAX_COMPARED_BYTES}::int FROM sized)`,
  );
  if (storedMessages.length === 0) return false;
  const earlierMessages = storedMessages
    .slice(0, -1)
    .map(({ role, selectedSwipe: { parts } }) => ({ role, parts }));
  return (
    hashMessages(earlierMessages).join() === hashMessages(transcript.entries.slice(0, anchor.depth)).join()
  );
}

export async function addRepeatedReply(
  conversationTx: ConversationTransaction,
  original: Message,
  isLast: boolean,
  draft: SwipeDraft,
): Promise<MergeResult> {
  // Later messages answer the selected swipe, so the selection changes only on the last message.
  const { message, swipe } = addSwipe(conversationTx, original, draft, { select: isLast });
  if (isLast) await activateBranch(conversationTx, message);
  return { message, reply: swipe, fallbackSwipeId: original.selectedSwipe.id };
}

/** Returns any one child of `message`. */
export async function findChildMessage(
  { tx, conversation }: ConversationTransaction,
  message: Message,
): Promise<Message | undefined> {
  if (message.position === conversation.nextPosition - 1) return undefined;
  return readMessage(
    tx,
    sql`(SELECT id FROM (${selectChildMessages(conversation.id, message)}) children LIMIT 1)`,
  );
}

/** Stores `parts`, which have the client's tool results. A reply that waits is ended, because another follows. */
export function saveAnsweredSwipe(
  conversationTx: ConversationTransaction,
  swipe: Swipe,
  parts: Part[],
): Swipe {
  const answeredSwipe = { ...swipe, parts: closeOpenToolCalls(parts) };
  if (swipe.status === 'AWAITING_TOOL_RESULT') answeredSwipe.status = 'COMPLETE';
  if (swipe.status === 'AWAITING_APPROVAL') answeredSwipe.status = 'STOPPED';
  updateSwipeContent(conversationTx, answeredSwipe);
  conversationTx.emit({ kind: 'MESSAGE_UPDATED', messageId: swipe.messageId, swipeId: swipe.id });
  return answeredSwipe;
}

/** Returns the added messages, of which the last is the new reply. */
export async function extendFromAnchor(
  conversationTx: ConversationTransaction,
  message: Message,
  swipe: Swipe,
  child: Message | undefined,
  { transcript, exchanges, anchor, drafts }: MergeInput,
): Promise<Message[]> {
  const entry = transcript.entries[anchor.depth]!;
  const rest = drafts.slice(1);
  const { model, finishReason } = swipe;
  const version = anchor.isEchoed
    ? { parts: withToolResults(swipe.parts, entry), model, finishReason }
    : drafts[0]!.swipe;
  const isSame =
    anchor.isEchoed && hashMessage({ role: 'ASSISTANT', parts: swipe.parts }) === hashMessage(entry);
  const isSelected = message.selectedSwipe.id === swipe.id;
  if (child && isSame && isSelected) return addBranch(conversationTx, child, rest);

  // Changing the selection would alter the context of later messages, or revert an edit from another client.
  if (child || !(isSelected || (await isExchange(conversationTx.tx, message.selectedSwipe)))) {
    const addedMessages = await addBranch(conversationTx, message, [
      { ...drafts[0]!, swipe: version },
      ...rest,
    ]);
    exchanges.recordExchange(conversationTx.tx, addedMessages[0]!.selectedSwipe, anchor.depth);
    return addedMessages;
  }

  if (isSame) {
    setSelectedSwipe(conversationTx, message, swipe);
  } else if (
    anchor.isEchoed &&
    swipe.parts.filter(isEchoableCall).every(({ output }) => output === undefined)
  ) {
    setSelectedSwipe(conversationTx, message, saveAnsweredSwipe(conversationTx, swipe, version.parts));
  } else {
    exchanges.recordExchange(
      conversationTx.tx,
      addSwipe(conversationTx, message, version, { select: true }).swipe,
      anchor.depth,
    );
  }
  await activateBranch(conversationTx, message);
  return addMessages(conversationTx, rest);
}

/**
 * `swipe` is the anchor's swipe, read under the lock. Returns undefined, with no write, if the request does
 * not match.
 */
export async function mergeTranscript(
  conversationTx: ConversationTransaction,
  message: Message,
  swipe: Swipe,
  input: MergeInput,
): Promise<MergeResult | undefined> {
  const { transcript, anchor, drafts } = input;
  const [child, isUnchanged] = await Promise.all([
    findChildMessage(conversationTx, message),
    isHistoryUnchanged(conversationTx, message, input),
  ]);
  const wasContinued = anchor.isEchoed && !matchesSwipe(transcript.entries[anchor.depth], swipe);
  if (!isUnchanged || wasContinued) return undefined;
  if (anchor.depth === transcript.entries.length)
    return addRepeatedReply(conversationTx, message, !child, drafts[0]!.swipe);
  if (Math.max(message.branchCount, child?.branchCount ?? 0) >= MAX_BRANCHES) return undefined;

  // Adopts the client's system prompt, unless the stored one was changed since the anchor was recorded.
  const promptKey = hashSystemPrompt(conversationTx.conversation.systemPrompt);
  if (anchor.systemKey.startsWith(promptKey) && promptKey !== hashSystemPrompt(transcript.system))
    adoptSystemPrompt(conversationTx, transcript);
  const lastMessage = (await extendFromAnchor(conversationTx, message, swipe, child, input)).at(-1)!;
  return { message: lastMessage, reply: lastMessage.selectedSwipe };
}

/** Skips a conversation that has an assistant, where `systemPrompt` would replace the instructions of later replies. */
export function adoptSystemPrompt(conversationTx: ConversationTransaction, { system }: Transcript): void {
  if (conversationTx.conversation.assistantId === null)
    changeSettings(conversationTx, { systemPrompt: system });
}
