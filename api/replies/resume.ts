// A reply that waits for approval or a tool result has no lease and no run. Its swipe contains all the state
// needed to resume it.
import { decodePartId, type Part, type ToolPart } from '../domain/parts.ts';
import type { Swipe } from '../domain/records.ts';
import { getWaitStatus, hasToolStatus } from '../domain/tool-status.ts';
import {
  findResponseParameters,
  getConversation,
  getSwipe,
  readReplyOverrides,
  updateSwipeContent,
  withLockedSwipe,
  type ConversationTransaction,
} from '../history/index.ts';
import { createNotFoundError } from '../lib/errors.ts';
import type { Viewer } from '../lib/viewer.ts';
import {
  getProvenance,
  reserveReply,
  resolveModelSettings,
  startReply,
  type ReplyServices,
  type ReplySettings,
} from './start.ts';
import { withoutForcedToolCall } from './tool-choice.ts';

/** Throws `NOT_FOUND` unless `partId` is a tool call of `swipe`. */
export function getToolCall(swipe: Swipe, partId: string): ToolPart {
  const { swipeId, index } = decodePartId(partId);
  const part = swipeId === swipe.id ? swipe.parts[index] : undefined;
  if (part?.type !== 'tool') throw createNotFoundError('tool call', partId);
  return part;
}

/** Returns the swipe that contains the tool call `partId`, and the settings to resume it with. */
export async function resolveWaitingReply(
  services: ReplyServices,
  viewer: Viewer,
  partId: string,
): Promise<{ swipe: Swipe; call: ToolPart; settings: ReplySettings }> {
  const { db } = services;
  const swipe = await getSwipe(db, viewer, decodePartId(partId).swipeId);
  const call = getToolCall(swipe, partId);
  const conversation = await getConversation(db, viewer, swipe.conversationId);
  const stored = await readReplyOverrides(db, swipe.id);
  const { resolved, ...settings } = await resolveModelSettings(services, viewer, conversation, {
    model: swipe.model,
    sampling: stored.samplingOverrides,
    tools: stored.requestTools,
  });
  const sampling = withoutForcedToolCall(resolved.sampling);
  const runsQueuedCallsFirst =
    swipe.status === 'AWAITING_APPROVAL' && (await findResponseParameters(db, swipe)) !== undefined;
  return {
    swipe,
    call,
    settings: { ...settings, runsQueuedCallsFirst, resolved: { ...resolved, sampling } },
  };
}

function countAwaitedResults(parts: Part[]): number {
  return parts.filter((part) => hasToolStatus(part, 'AWAITING_RESULT')).length;
}

/**
 * Stores the parts that `updateCalls` returns, and resumes the reply if no call is left waiting. `updateCalls`
 * runs under the conversation lock, so each call is decided or answered once.
 */
export async function updateWaitingReply(
  services: ReplyServices,
  viewer: Viewer,
  swipeId: string,
  settings: ReplySettings,
  updateCalls: (swipe: Swipe, conversationTx: ConversationTransaction) => Part[] | Promise<Part[]>,
): Promise<Swipe> {
  const { reply, reserved } = await withLockedSwipe(
    services.db,
    viewer,
    swipeId,
    async (conversationTx, message, swipe) => {
      const parts = await updateCalls(swipe, conversationTx);
      const waitStatus = getWaitStatus(parts, settings);
      const reply: Swipe = waitStatus
        ? { ...swipe, parts, status: waitStatus }
        : { ...swipe, ...getProvenance(settings), parts, status: 'STREAMING', finishReason: null };
      updateSwipeContent(conversationTx, reply);
      conversationTx.emit({ kind: 'TOOL_CALL_UPDATED', messageId: message.id, swipeId });
      if (!waitStatus)
        return { reply, reserved: reserveReply(conversationTx, viewer, { messages: [message], reply }) };
      if (countAwaitedResults(parts) > countAwaitedResults(swipe.parts))
        conversationTx.emit({ kind: 'TOOL_CALL_WAITING', messageId: message.id, swipeId });
      return { reply };
    },
  );
  if (reserved) startReply(services, viewer, reserved, settings);
  return reply;
}
