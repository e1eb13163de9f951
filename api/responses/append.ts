// Adds a client's tool results and messages after a stored reply.
import { getFileIds, type Part } from '../domain/parts.ts';
import type { Message, Swipe } from '../domain/records.ts';
import { packParts } from '../domain/swipe-content.ts';
import { closeOpenToolCalls, isClientCall, isWaitStatus } from '../domain/tool-status.ts';
import { findChildMessage, saveAnsweredSwipe } from '../gateway/merge-transcript.ts';
import { toResultFields } from '../gateway/transcript.ts';
import {
  activateBranch,
  addBranch,
  addMessages,
  lockOwnedFiles,
  MAX_POSITION,
  readMessages,
  selectIdsBefore,
  setSelectedSwipe,
  type ConversationTransaction,
  type MessageDraft,
} from '../history/index.ts';
import { ApiError, createInputError, quoteValue } from '../lib/errors.ts';
import { assertAtMost, LIMITS } from '../lib/limits.ts';

/** The output of a call that is not in the same request. */
export interface ToolResult {
  callId: string;
  output: string;
  /** The argument that contains the result, for errors. */
  inputPath: string;
}

export interface Addition {
  results: ToolResult[];
  drafts: MessageDraft[];
  /** If false, each client tool call of the preceding reply must have a result. */
  allowsUnansweredCalls?: boolean;
}

export function assertCallsAnswered(parts: Part[]): void {
  const call = parts.filter(isClientCall).find(({ output }) => output === undefined);
  if (call)
    throw createInputError(
      `input must have a function_call_output for the call ${quoteValue(call.callId)}.`,
      'input',
    );
}

/** Throws unless each of `results` answers a client call in `parts`. */
export function attachResults(parts: Part[], results: ToolResult[]): Part[] {
  const answeredParts = [...parts];
  for (const { callId, output, inputPath } of results) {
    const index = parts.findLastIndex((part) => isClientCall(part) && part.callId === callId);
    const call = parts[index];
    if (!isClientCall(call))
      throw createInputError(
        `${inputPath}.call_id must match a preceding function_call; received ${quoteValue(callId)}.`,
        `${inputPath}.call_id`,
      );
    if (call.output !== output) answeredParts[index] = { ...call, ...toResultFields(call, output) };
  }
  if (results.length > 0)
    assertAtMost('With its outputs, the reply', packParts(answeredParts).bytes, LIMITS.messageBytes, 'bytes');
  return answeredParts;
}

/** Returns the parts of `swipe` with the results of `addition`. Throws unless `addition` can follow it. */
export function getAnsweredParts(swipe: Swipe, { results, allowsUnansweredCalls }: Addition): Part[] {
  if (swipe.status === 'STREAMING')
    throw new ApiError('CONFLICT', 'The previous response is still in progress. Wait for it, or cancel it.');
  const parts = attachResults(swipe.parts, results);
  if (!allowsUnansweredCalls) assertCallsAnswered(parts);
  return parts;
}

export function buildMessageCopy(
  { role }: Message,
  { model, finishReason }: Swipe,
  parts: Part[],
): MessageDraft {
  return { role, swipe: { parts: closeOpenToolCalls(parts), model, finishReason } };
}

function lockDraftFiles(
  { tx, conversation }: ConversationTransaction,
  drafts: MessageDraft[],
): Promise<void> {
  return lockOwnedFiles(tx, conversation.ownerId, getFileIds(drafts.flatMap(({ swipe }) => swipe.parts)));
}

/**
 * Adds `drafts` directly after `swipe`, and returns the added messages. If `swipe` already has a continuation or
 * other results, they are kept, and the new messages form a branch.
 */
export async function appendAfterSwipe(
  conversationTx: ConversationTransaction,
  message: Message,
  swipe: Swipe,
  addition: Addition,
): Promise<Message[]> {
  const { drafts } = addition;
  const parts = getAnsweredParts(swipe, addition);
  const [child] = await Promise.all([
    findChildMessage(conversationTx, message),
    lockDraftFiles(conversationTx, drafts),
  ]);

  const changedCalls = swipe.parts.filter((part, index) => part !== parts[index]).filter(isClientCall);
  const replacesResult = changedCalls.some(({ output }) => output !== undefined);
  const changesPath = changedCalls.length > 0 || message.selectedSwipe.id !== swipe.id;
  if (replacesResult || (child && changesPath))
    return addBranch(conversationTx, message, [buildMessageCopy(message, swipe, parts), ...drafts]);

  if (changedCalls.length > 0 || isWaitStatus(swipe.status)) saveAnsweredSwipe(conversationTx, swipe, parts);
  if (child) return addBranch(conversationTx, child, drafts);
  setSelectedSwipe(conversationTx, message, swipe);
  if (message.segmentId !== conversationTx.conversation.leafId) await activateBranch(conversationTx, message);
  return addMessages(conversationTx, drafts);
}

export function readLastMessages(
  { tx, conversation }: ConversationTransaction,
  count: number,
): Promise<Message[]> {
  const path = { conversationId: conversation.id, leafId: conversation.leafId };
  return readMessages(tx, selectIdsBefore(path, MAX_POSITION, count));
}

/** Like `appendAfterSwipe`, for the end of the active path. */
export async function appendToActivePath(
  conversationTx: ConversationTransaction,
  addition: Addition,
): Promise<Message[]> {
  const [message] = await readLastMessages(conversationTx, 1);
  if (message) return appendAfterSwipe(conversationTx, message, message.selectedSwipe, addition);
  attachResults([], addition.results);
  await lockDraftFiles(conversationTx, addition.drafts);
  return addMessages(conversationTx, addition.drafts);
}
