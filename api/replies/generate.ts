// A reply consists of steps: each calls the model, and then runs the tool calls that it returned.
import { getPathSpan, listHistoryMessages } from '../context/history.ts';
import { buildEligibilityScope } from '../context/recall.ts';
import { saveTokenCounts } from '../context/token-counts.ts';
import { getFinalAnswerText, type ToolPart } from '../domain/parts.ts';
import type { Swipe } from '../domain/records.ts';
import { getApprovedStatus, getWaitStatus, hasToolStatus } from '../domain/tool-status.ts';
import { callHistoryTool, listModelTools } from '../history-tools/model-tools.ts';
import { isObject } from '../lib/json.ts';
import { LIMITS } from '../lib/limits.ts';
import { UNLIMITED_BUDGET } from '../lib/read-budget.ts';
import { getBilledUserId, type Viewer } from '../lib/viewer.ts';
import type { Logger } from '../lib/log.ts';
import { executeToolCall, type ToolServices } from '../tools/execute-call.ts';
import { saveToolResult } from '../tools/output.ts';
import type { ReplyTool } from '../tools/reply-tools.ts';
import {
  callModel,
  readTurnHistory,
  type ContextServices,
  type Turn,
  type TurnHistory,
} from './call-model.ts';
import { runModelStep } from './model-step.ts';
import { getTrailingParts, type ReplyResult } from './result.ts';
import type { ReplyOutput } from './run.ts';
import { withoutForcedToolCall } from './tool-choice.ts';

export interface GenerateServices extends ContextServices, ToolServices {
  logger: Logger;
}

function withInitialStatus(part: ToolPart, availableTools: ReplyTool[]): ToolPart {
  const createFailedCall = (output: string): ToolPart => ({
    ...part,
    status: 'FAILED',
    output,
    isError: true,
  });
  const tool = availableTools.find(({ name }) => name === part.name);
  if (!tool) return createFailedCall('There is no such tool.');
  if (!isObject(part.input)) return createFailedCall('The arguments must be a JSON object.');
  const { executor, visibleToEndUser, requiresApproval } = tool;
  return {
    ...part,
    ...(executor && { executor }),
    ...(visibleToEndUser && { visibleToEndUser }),
    status: requiresApproval ? 'AWAITING_APPROVAL' : getApprovedStatus(tool),
  };
}

/**
 * Runs the queued calls sequentially, in the model's order. Each is stored as RUNNING first, so it runs at
 * most once.
 */
async function runQueuedCalls(
  services: GenerateServices,
  viewer: Viewer,
  { conversation, message, reply }: Turn,
  output: ReplyOutput,
): Promise<Swipe | undefined> {
  const eligibility = buildEligibilityScope(
    conversation,
    getPathSpan(conversation, message),
    message.createdAt,
  );
  let latestSwipe: Swipe | undefined = reply;
  for (const [partIndex, call] of reply.parts.entries()) {
    if (!hasToolStatus(call, 'QUEUED')) continue;
    if (!latestSwipe || output.signal.aborted) return undefined;
    if (!(await output.saveStep({ partIndex, parts: [{ ...call, status: 'RUNNING' }] }))) return undefined;
    const result =
      call.executor === 'HISTORY'
        ? await callHistoryTool({ ...services, viewer, budget: UNLIMITED_BUDGET, eligibility }, call)
        : await executeToolCall(
            services,
            viewer,
            { conversation, swipeId: reply.id, partIndex, call },
            output.signal,
          );
    if (!result) return undefined;
    const savedResult = await saveToolResult(services.files, getBilledUserId(conversation), result);
    latestSwipe = await output.saveStep({
      partIndex,
      parts: [{ ...call, ...savedResult, status: result.isError ? 'FAILED' : 'DONE' }],
    });
  }
  return latestSwipe;
}

function describeExceededLimit(step: number, calls: ToolPart[]): string | undefined {
  if (calls.length > LIMITS.toolCallsPerStep)
    return `The model made ${calls.length} tool calls at once; the limit is ${LIMITS.toolCallsPerStep}.`;
  if (step > LIMITS.toolSteps)
    return `The reply used tools ${LIMITS.toolSteps} times in a row, the limit. Continue the reply to resume.`;
  return undefined;
}

function requestResponse(
  services: GenerateServices,
  turn: Turn,
  history: TurnHistory,
  tools: ReplyTool[],
  { onDelta, signal }: ReplyOutput,
): Promise<ReplyResult> {
  const { conversation, reply } = turn;
  const { responseSchema, ...unconstrained } = conversation.sampling;
  const answerPrefix = getFinalAnswerText(reply.parts);
  // With a schema, the model would start a new document instead of continuing `answerPrefix`.
  const requestTurn = answerPrefix
    ? { ...turn, conversation: { ...conversation, sampling: unconstrained } }
    : turn;
  return runModelStep(services.files, {
    ownerId: getBilledUserId(conversation),
    async sendRequest(listener) {
      const outcome = await callModel(services, requestTurn, history, tools, { onDelta: listener, signal });
      turn.onOutcome?.(outcome);
      return outcome;
    },
    onDelta,
    responseSchema: turn.requiresJsonObject ? { type: 'object' } : responseSchema,
    answerPrefix,
  });
}

/** Generates a reply with the tools of `viewer`, or resumes one whose tool calls no longer wait. */
export async function generateReply(
  services: GenerateServices,
  viewer: Viewer,
  turn: Turn,
  output: ReplyOutput,
): Promise<ReplyResult> {
  const { db, logger } = services;
  let reply: Swipe | undefined = turn.reply;
  /** Read once, by the first step, and shared by the later ones. */
  let history: TurnHistory | undefined;
  for (let step = 1; ; step++) {
    reply &&= await runQueuedCalls(services, viewer, { ...turn, reply }, output);
    if (!reply || output.signal.aborted) return { status: 'STOPPED' };
    if (getWaitStatus(reply.parts))
      return { status: 'AWAITING_TOOL_RESULT', finishReason: 'TOOL_CALLS', overrides: turn };

    const tools = await listModelTools(services, viewer, turn);
    history ??= await readTurnHistory(db, turn);
    const sampling =
      step === 1 ? turn.conversation.sampling : withoutForcedToolCall(turn.conversation.sampling);
    const stepTurn = { ...turn, conversation: { ...turn.conversation, sampling }, reply };
    const result = await requestResponse(services, stepTurn, history, tools, output);
    if (step === 1) {
      saveTokenCounts(db, listHistoryMessages(history)).catch((err: unknown) =>
        logger.debug({ err }, 'Token counts were not stored'),
      );
    }
    if (!result.calls) return result;

    const calls = result.calls.map((call) => withInitialStatus(call, tools));
    const error = describeExceededLimit(step, calls);
    if (error) return { ...result, status: 'INTERRUPTED', error, calls };
    const waitStatus = getWaitStatus(calls, turn);
    if (waitStatus) return { ...result, status: waitStatus, calls, overrides: turn };
    reply = await output.saveStep({ parts: getTrailingParts({ ...result, calls }), report: result });
  }
}
