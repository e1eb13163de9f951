// Starts the reply of a `/v1/responses` request.
import { assertFitsContextWindow } from '../context/admission.ts';
import type { Conversation, Message, Swipe } from '../domain/records.ts';
import {
  assertRequestSupported,
  startCompletion,
  type Completion,
  type CompletionRequest,
} from '../gateway/complete.ts';
import { toMessageDrafts } from '../gateway/drafts.ts';
import { ExchangeIndex } from '../gateway/exchanges.ts';
import { JSON_OBJECT_INSTRUCTION, mapOptions } from '../gateway/options.ts';
import { storeExchange, type ExchangeTarget } from '../gateway/store-exchange.ts';
import {
  hashMessage,
  joinInstructions,
  type Transcript,
  type TranscriptMessage,
} from '../gateway/transcript.ts';
import {
  buildConversation,
  buildConversationCopy,
  changeSettings,
  getConversation,
  mergeSampling,
  startConversation,
  withLockedConversation,
  withLockedSwipe,
  type ConversationTransaction,
} from '../history/index.ts';
import { createInputError, quoteValue } from '../lib/errors.ts';
import type { JsonObject } from '../lib/json.ts';
import type { Viewer } from '../lib/viewer.ts';
import { NO_SHARED_SETTINGS } from '../projects/shared-settings.ts';
import {
  buildReplyMessage,
  reserveReply,
  resolveModelSettings,
  startReply,
  type ReplyServices,
  type ReplySettings,
  type ReservedReply,
} from '../replies/start.ts';
import { appendAfterSwipe, appendToActivePath, attachResults, type ToolResult } from './append.ts';
import { copyContext } from './context-copy.ts';
import { saveResponse } from './stored.ts';

export interface ResponseInput {
  entries: TranscriptMessage[];
  results: ToolResult[];
}

export interface ResponseRequest
  extends
    ResponseInput,
    Pick<
      CompletionRequest,
      'endUser' | 'instructions' | 'metadata' | 'sampling' | 'tools' | 'verbatimTools' | 'options'
    > {
  /** Null for the model of the assistant or the conversation, or else the default model. */
  model: string | null;
  assistantId: string | null;
  /** The reply to continue from. */
  previousSwipe?: Swipe;
  /** The conversation whose active path is continued. */
  conversationId?: string;
  /** If false, the exchange is kept only in a temporary conversation. */
  store: boolean;
  allowsTruncation: boolean;
  /** Saved with the reply if `store` is true. */
  parameters: JsonObject;
}

/**
 * Returns the request as the gateway matches it. The gateway ignores system messages, which a stored history
 * would then have in an earlier version, so the leading ones are part of the key.
 */
function toTranscript({ entries, endUser, assistantId, store }: ResponseRequest): Transcript {
  const firstOtherIndex = entries.findIndex(({ role }) => role !== 'SYSTEM');
  const systemEntries = firstOtherIndex < 0 ? entries : entries.slice(0, firstOtherIndex);
  const systemHashes = systemEntries.map((entry) => hashMessage(entry));
  return { system: '', entries, endUser: JSON.stringify([endUser, assistantId, store, systemHashes]) };
}

function createResponseSaver({
  store,
  parameters,
}: ResponseRequest): NonNullable<ExchangeTarget['onReserve']> {
  return (conversationTx, swipe, isNewConversation) => {
    if (store) saveResponse(conversationTx, { swipe, parameters }, isNewConversation);
  };
}

/** Returns `conversation` with the request's assistant, which it adopts if it has none. */
function withAssistant(conversation: Conversation, assistantId: string | null): Conversation {
  if (assistantId === null || assistantId === conversation.assistantId) return conversation;
  if (conversation.assistantId === null) return { ...conversation, assistantId, model: null };
  throw createInputError(
    `model must be a model or the conversation's assistant, ${quoteValue(conversation.assistantId)}; received ${quoteValue(assistantId)}.`,
    'model',
  );
}

async function resolveResponseSettings(
  services: ReplyServices,
  viewer: Viewer,
  conversation: Conversation,
  request: ResponseRequest,
): Promise<ReplySettings> {
  const { model, sampling, options } = request;
  const tools = request.tools.map(({ inputSchema, ...tool }) => ({ ...tool, parameters: inputSchema }));
  const settings = await resolveModelSettings(services, viewer, conversation, { model, sampling, tools });
  const { assistant, systemPrompt } = settings.resolved;
  const allTools = [...tools, ...(assistant?.tools ?? []), ...(assistant?.mcpTools ?? [])];
  const { requiresJsonObject, ...mapped } = await mapOptions(
    services.providers,
    settings.model,
    options,
    allTools,
  );
  assertRequestSupported(settings.model, request, 'input');
  return {
    ...settings,
    samplingOverrides: { ...sampling, ...mapped.sampling },
    resolved: {
      ...settings.resolved,
      ...NO_SHARED_SETTINGS,
      sampling: mergeSampling(mapped.sampling, settings.resolved.sampling),
      systemPrompt:
        joinInstructions(systemPrompt, request.instructions, requiresJsonObject && JSON_OBJECT_INSTRUCTION) ||
        null,
    },
    excludesOwnTools: true,
    runsQueuedCallsFirst: true,
    rejectsTruncation: !request.allowsTruncation,
    requiresJsonObject,
  };
}

async function storeContinuation(
  { db, files }: ReplyServices,
  viewer: Viewer,
  conversation: Conversation,
  request: ResponseRequest,
  settings: ReplySettings,
): Promise<ReservedReply> {
  const { previousSwipe, results, assistantId } = request;
  const inputDrafts = await toMessageDrafts(files, viewer.userId, request.entries);
  const parts = inputDrafts.flatMap(({ swipe }) => swipe.parts);
  await assertFitsContextWindow(db, { ...conversation, ...settings.resolved }, settings.model, { parts });
  const addition = { results, drafts: [...inputDrafts, buildReplyMessage(settings, request.metadata)] };

  function reserveResponse(conversationTx: ConversationTransaction, messages: Message[]): ReservedReply {
    if (assistantId !== null && conversationTx.conversation.assistantId === null)
      changeSettings(conversationTx, { assistantId, model: null });
    createResponseSaver(request)(conversationTx, messages.at(-1)!.selectedSwipe, false);
    return reserveReply(conversationTx, viewer, { messages });
  }
  if (!previousSwipe)
    return withLockedConversation(db, viewer, conversation.id, async (conversationTx) =>
      reserveResponse(conversationTx, await appendToActivePath(conversationTx, addition)),
    );
  if (request.store || conversation.temporary)
    return withLockedSwipe(db, viewer, previousSwipe.id, async (conversationTx, message, swipe) =>
      reserveResponse(conversationTx, await appendAfterSwipe(conversationTx, message, swipe, addition)),
    );
  const drafts = await copyContext(db, viewer, conversation, settings, previousSwipe, addition);
  const temporaryCopy = { ...buildConversationCopy(viewer, conversation), temporary: true };
  return startConversation(db, viewer, temporaryCopy, async (conversationTx) =>
    reserveResponse(conversationTx, await appendToActivePath(conversationTx, { results: [], drafts })),
  );
}

async function storeTranscript(
  services: ReplyServices,
  viewer: Viewer,
  newConversation: Conversation,
  request: ResponseRequest,
  settings: ReplySettings,
): Promise<ReservedReply> {
  const transcript = toTranscript(request);
  const exchanges = await ExchangeIndex.load(services.db, viewer, transcript);
  const reply = buildReplyMessage(settings, request.metadata);
  const target = {
    newConversation,
    reply,
    separatesFirstRequests: true,
    onReserve: createResponseSaver(request),
  };
  return storeExchange(services, viewer, transcript, exchanges, target);
}

/** Sends exactly the request's input to the model, as a chat completion does. */
async function startPlainResponse(
  services: ReplyServices,
  viewer: Viewer,
  request: ResponseRequest,
): Promise<Completion> {
  const model = await services.providers.resolveModel(request.model);
  assertRequestSupported(model, request, 'input');
  return startCompletion(services, viewer, model, {
    ...request,
    ...toTranscript(request),
    temporary: !request.store,
    rejectsUnknownTools: true,
    separatesFirstRequests: true,
    onReserve: createResponseSaver(request),
  });
}

/**
 * A request with no stored history, assistant or truncation gets a plain response. Any other gets an ordinary
 * reply, whose context is built from the stored conversation.
 */
export async function startResponse(
  services: ReplyServices,
  viewer: Viewer,
  request: ResponseRequest,
): Promise<Completion> {
  const { model, assistantId, store, allowsTruncation } = request;
  const conversationId = request.previousSwipe?.conversationId ?? request.conversationId;
  if (conversationId === undefined) {
    attachResults([], request.results);
    if (assistantId === null && !allowsTruncation) return startPlainResponse(services, viewer, request);
  }
  const conversation =
    conversationId === undefined
      ? buildConversation(viewer, { model, assistantId, temporary: !store })
      : withAssistant(await getConversation(services.db, viewer, conversationId), assistantId);
  const settings = await resolveResponseSettings(services, viewer, conversation, request);
  const storeInput = conversationId === undefined ? storeTranscript : storeContinuation;
  const reservedReply = await storeInput(services, viewer, conversation, request, settings);
  const completion: Completion = startReply(services, viewer, reservedReply, {
    ...settings,
    onOutcome: (outcome) => (completion.outcome = outcome),
  });
  return completion;
}
