import type { ResolvedConversation } from '../assistants/resolve-settings.ts';
import { saveUserMessageCount } from '../characters/user-message-count.ts';
import { saveVariableChanges } from '../characters/variables.ts';
import { isCompactionDue } from '../compaction/backlog.ts';
import type { Compactor } from '../compaction/compactor.ts';
import { createMessageTooLongError } from '../context/admission.ts';
import { assembleContext, type ModelContext } from '../context/assemble.ts';
import type { TokenBudget } from '../context/budget.ts';
import { getPathSpan, readContextHistory, type ContextHistory } from '../context/history.ts';
import { isSentInPart } from '../context/message-plan.ts';
import {
  cacheReducedBudget,
  clearReducedBudget,
  findBudgetReduction,
  isPossibleOverflow,
  MAX_OVERFLOW_RETRIES,
  reduceBudget,
  resolveBudget,
} from '../context/overflow.ts';
import { buildEligibilityScope, prefetchPostings, withRecalledPassages } from '../context/recall.ts';
import { buildModelRequest } from '../context/request.ts';
import type { Database } from '../db/database.ts';
import type { Message, Swipe } from '../domain/records.ts';
import type { EmbeddingServices } from '../embeddings/indexer.ts';
import type { ReplyOverrides } from '../history/index.ts';
import { ApiError } from '../lib/errors.ts';
import type { DeltaListener, Model, ModelOutcome, ToolDefinition } from '../providers/model.ts';
import { saveRecallLinks } from '../recall/links.ts';
import type { QueryPostings } from '../recall/postings.ts';
import type { ToolSources } from '../tools/reply-tools.ts';
import type { RequestReport } from './result.ts';
import type { ReplyOutput } from './run.ts';

/** What a client of an OpenAI protocol can require of a reply. None applies after the reply has waited. */
export interface ProtocolOptions extends Pick<ToolSources, 'excludesOwnTools'> {
  /** Fails the reply instead of omitting or truncating messages. */
  rejectsTruncation?: boolean;
  /** Fails the reply unless its answer is a JSON object. Unlike `responseSchema`, it is not sent to the model. */
  requiresJsonObject?: boolean;
  /** Runs a step's MCP and HTTP calls before it waits for client calls, whose results will start another reply. */
  runsQueuedCallsFirst?: boolean;
  /** Receives the outcome of each step, which has more detail about a failure than the swipe. */
  onOutcome?: (outcome: ModelOutcome) => void;
}

/** A reply that is being generated. `conversation.sampling` includes its `samplingOverrides`. */
export interface Turn extends ReplyOverrides, ProtocolOptions {
  conversation: ResolvedConversation;
  /** The message of `reply`. The model receives only the messages before it. */
  message: Message;
  /** Has parts if the reply is being continued or has called tools. */
  reply: Swipe;
  model: Model;
  /** The text of the user message that the command added, if any. */
  promptText?: string;
  /** Set if this message, which the command added, is the whole history, so that nothing needs to be read. */
  onlyMessage?: Message;
}

export interface TurnHistory extends ContextHistory {
  postings?: QueryPostings;
}

export interface ContextServices extends EmbeddingServices {
  compactor: Compactor;
}

function isPromptTruncated({ uncovered: [newest] }: ModelContext): boolean {
  return newest?.message.row.role === 'USER' && newest.isTruncated;
}

/** Returns true if `reduced` is smaller than `rejected`, and does not newly truncate the prompt. */
function isUsableForRetry(reduced: ModelContext, rejected: ModelContext): boolean {
  return (
    !reduced.error &&
    isPromptTruncated(reduced) === isPromptTruncated(rejected) &&
    reduced.tokens < rejected.tokens
  );
}

export async function readTurnHistory(
  db: Database,
  { conversation, message, model, promptText, onlyMessage }: Turn,
): Promise<TurnHistory> {
  const span = getPathSpan(conversation, message);
  const budget = resolveBudget(conversation, model);
  const eligibility = buildEligibilityScope(conversation, span, message.createdAt);
  const [postings, history] = await Promise.all([
    prefetchPostings(db, conversation, eligibility, budget, promptText),
    readContextHistory(db, conversation.ownerId, span, budget, onlyMessage),
  ]);
  return { ...history, postings };
}

/**
 * Sends one request of `turn`, and retries it with a smaller context after a context overflow. Throws
 * `LIMIT_EXCEEDED` if the system prompt, tools and pins leave too few tokens for the prompt.
 */
export async function callModel(
  services: ContextServices,
  { conversation, message, reply, model, rejectsTruncation }: Turn,
  history: TurnHistory,
  tools: ToolDefinition[],
  { onDelta, signal }: Pick<ReplyOutput, 'onDelta' | 'signal'>,
): Promise<ModelOutcome & RequestReport> {
  const { db, compactor } = services;
  const eligibility = buildEligibilityScope(conversation, history.span, message.createdAt);
  const buildContext = async (budget: TokenBudget): Promise<ModelContext> => {
    const assembled = await assembleContext(db, conversation, history, budget, {
      tools,
      partialReply: reply.parts,
    });
    return withRecalledPassages(services, conversation, eligibility, assembled, history.postings);
  };

  let context = await buildContext(resolveBudget(conversation, model));
  // A reduced budget is only an estimate, so a message is never rejected because of it.
  if ((context.error || isPromptTruncated(context)) && clearReducedBudget(conversation, model))
    context = await buildContext(resolveBudget(conversation, model));
  if (context.error) throw context.error;
  if (isPromptTruncated(context) && reply.parts.length === 0)
    throw createMessageTooLongError(context.availableTokens, model);
  if (
    rejectsTruncation &&
    (context.truncated || context.messages.some((sent) => sent.isPruned || isSentInPart(sent)))
  )
    throw new ApiError(
      'LIMIT_EXCEEDED',
      `The history exceeds the context budget of ${context.budget.toLocaleString('en')} tokens, and truncation is disabled.`,
    );

  let hasOutput = false;
  const forwardDelta: DeltaListener = (type, text) => {
    hasOutput = true;
    onDelta(type, text);
  };
  const sendRequest = async (): Promise<ModelOutcome> =>
    model.stream(
      await buildModelRequest(services, conversation, model, context, tools),
      forwardDelta,
      signal,
    );

  const firstOutcome = await sendRequest();
  let outcome = firstOutcome;
  let contextReductionCause = context.hasOmittedMessages
    ? findBudgetReduction(conversation, model)?.cause
    : undefined;
  for (let retryCount = 0; retryCount < MAX_OVERFLOW_RETRIES && !rejectsTruncation; retryCount++) {
    if (outcome.ending !== 'failed' || !isPossibleOverflow(outcome, context.tokens) || hasOutput) break;
    const budget = reduceBudget(outcome, context.tokens, retryCount);
    const reducedContext = await buildContext(budget);
    if (!isUsableForRetry(reducedContext, context)) break;
    context = reducedContext;
    contextReductionCause ??= outcome.error;
    outcome = await sendRequest();
    if (outcome.ending === 'finished')
      cacheReducedBudget(conversation, model, { budget, cause: contextReductionCause });
  }
  if (context.variableChanges) await saveVariableChanges(db, reply.id, context.variableChanges);
  if (context.userMessageCount !== undefined)
    await saveUserMessageCount(db, reply.id, context.userMessageCount);
  if (context.recalled) await saveRecallLinks(db, reply, context.recalled.passages);
  // If an unexplained error was probed in vain, it is the one that describes the request.
  if (
    firstOutcome.ending === 'failed' &&
    !firstOutcome.contextOverflow &&
    outcome.ending === 'failed' &&
    !hasOutput
  )
    return { ...firstOutcome, usage: outcome.usage };

  // Compaction starts after the reply, because a single-slot model server would queue the reply behind it.
  const isAnswered = outcome.ending === 'finished' && outcome.toolCalls.length === 0;
  if (isAnswered && message.position === conversation.nextPosition - 1 && isCompactionDue(context))
    compactor.startInBackground(conversation, model, history.span, tools);
  return { ...outcome, contextReductionCause };
}
