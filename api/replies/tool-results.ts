import { decodePartId, type Part, type ToolPart } from '../domain/parts.ts';
import type { Swipe } from '../domain/records.ts';
import { packParts } from '../domain/swipe-content.ts';
import { getToolStatus } from '../domain/tool-status.ts';
import { ApiError, quoteValue } from '../lib/errors.ts';
import { toJsonString, type Json } from '../lib/json.ts';
import { assertAtMost, assertInputAtMost, LIMITS } from '../lib/limits.ts';
import { assertJsonDepth } from '../lib/validation.ts';
import type { Viewer } from '../lib/viewer.ts';
import { getToolCall, resolveWaitingReply, updateWaitingReply } from './resume.ts';
import type { ReplyServices } from './start.ts';

export interface SubmittedResult {
  partId: string;
  output: Json;
  isError?: boolean | null;
}

function maySubmitResult({ endUser }: Viewer, { executor }: ToolPart): boolean {
  return !endUser || executor === 'BROWSER';
}

/** Returns true if `call` waits for a result or a decision that `viewer` may give. End users cannot approve. */
export function canAnswerToolCall(viewer: Viewer, call: ToolPart): boolean {
  if (!viewer.scopes.includes('GENERATE')) return false;
  if (call.status === 'AWAITING_APPROVAL') return !viewer.endUser;
  return call.status === 'AWAITING_RESULT' && maySubmitResult(viewer, call);
}

function withResult(viewer: Viewer, swipe: Swipe, { partId, output, isError }: SubmittedResult): Part[] {
  const call = getToolCall(swipe, partId);
  if (!maySubmitResult(viewer, call))
    throw new ApiError(
      'FORBIDDEN',
      `An end-user token can answer only a tool that runs in the browser; ${quoteValue(call.name)} does not.`,
    );
  if (call.status !== 'AWAITING_RESULT')
    throw new ApiError(
      'CONFLICT',
      `The tool call ${quoteValue(partId)} is not waiting for a result; its status is ${getToolStatus(call)}.`,
    );
  if (swipe.status === 'STREAMING')
    throw new ApiError(
      'CONFLICT',
      `The tool call ${quoteValue(partId)} is not waiting for a result yet; its reply is running other calls.`,
    );
  const answeredCall: Part = {
    ...call,
    output,
    isError: isError ?? false,
    status: isError ? 'FAILED' : 'DONE',
    // An end user already knows the output that it submits.
    ...(viewer.endUser && { visibleToEndUser: true }),
  };
  return swipe.parts.with(decodePartId(partId).index, answeredCall);
}

/** Stores the result of a client tool call. Its reply resumes when no call is left waiting. */
export async function submitToolResult(
  services: ReplyServices,
  viewer: Viewer,
  result: SubmittedResult,
): Promise<Swipe> {
  const { partId, output } = result;
  assertJsonDepth('output', output, LIMITS.settingDepth);
  assertInputAtMost('output', Buffer.byteLength(toJsonString(output)), LIMITS.submittedOutputBytes, 'bytes');
  const { swipe, settings } = await resolveWaitingReply(services, viewer, partId);
  return updateWaitingReply(services, viewer, swipe.id, settings, (lockedSwipe, conversationTx) => {
    const parts = withResult(viewer, lockedSwipe, result);
    assertAtMost('With this result, the reply', packParts(parts).bytes, LIMITS.messageBytes, 'bytes');
    conversationTx.scheduleQuotaCheck('storage');
    return parts;
  });
}
