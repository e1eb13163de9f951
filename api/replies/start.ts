// The steps that the commands share. A command resolves its settings, validates its input, calls `reserveReply`
// in the transaction that changes the history, and calls `startReply` after the commit.
import type { ContextTokens } from '../applications/context-tokens.ts';
import {
  assertAssistantAvailable,
  assertTokenMatchesAssistant,
  resolveSettings,
  type ResolvedSettings,
} from '../assistants/resolve-settings.ts';
import type { Database } from '../db/database.ts';
import { getAnswerText } from '../domain/parts.ts';
import type { Conversation, Message, Swipe } from '../domain/records.ts';
import {
  getConversation,
  getMessage,
  getSwipe,
  mergeSampling,
  type ConversationTransaction,
  type MessageDraft,
  type ReplyOverrides,
  type SamplingChanges,
} from '../history/index.ts';
import { runIdempotently, type SaveIdempotencyKey } from '../idempotency/idempotency.ts';
import { ApiError } from '../lib/errors.ts';
import type { Json } from '../lib/json.ts';
import type { Viewer } from '../lib/viewer.ts';
import type { Model } from '../providers/model.ts';
import type { Providers } from '../providers/providers.ts';
import { validateClientTools, type ClientToolInput } from '../tools/definitions.ts';
import type { ProtocolOptions } from './call-model.ts';
import { generateReply, type GenerateServices } from './generate.ts';
import { acquireReplyLease, type ReplyLease } from './leases.ts';
import type { ReplyRunner } from './runner.ts';
import { assertForcedToolAvailable } from './tool-choice.ts';

export interface ReplyServices extends GenerateServices {
  contextTokens: ContextTokens;
  providers: Providers;
  replies: ReplyRunner;
}

export interface ReplyOptions {
  /** Overrides the conversation's model for this reply. */
  model?: string | null;
  /** Overrides the conversation's sampling parameters for this reply. */
  sampling?: SamplingChanges | null;
  /** Client tools for this reply alone, in addition to its other tools. */
  tools?: ClientToolInput[] | null;
  idempotencyKey?: string | null;
}

export interface ReplySettings extends ReplyOverrides, ProtocolOptions {
  model: Model;
  resolved: ResolvedSettings;
}

export interface StartedReply {
  conversation: Conversation;
  /** The first message that the command added or, if it added none, the message of `reply`. */
  message: Message;
  reply: Swipe;
}

export interface ReplyTarget {
  /** The messages that the command added or changed. The reply is a swipe of the last one. */
  messages: Message[];
  /** Defaults to the last message's selected swipe. */
  reply?: Swipe;
  /** The swipe to reselect if the reply ends without content. */
  fallbackSwipeId?: string;
}

/** A streaming swipe that has a lease but no run yet. */
export interface ReservedReply extends StartedReply {
  replyMessage: Message;
  lease: ReplyLease;
  /** True if `message` is new, has no turn context, and is the only message before the reply. */
  isWholeHistory?: boolean;
}

type ReplySource = Pick<ReplySettings, 'model'> & Partial<ReplySettings>;

/** Returns the fields of a swipe that record what generates it. */
export function getProvenance({
  model,
  resolved,
}: ReplySource): Pick<Swipe, 'model' | 'assistantId' | 'assistantRevision'> {
  const assistant = resolved?.assistant;
  return {
    model: model.id,
    assistantId: assistant?.id ?? null,
    assistantRevision: assistant?.revision ?? null,
  };
}

export function buildReplyMessage(source: ReplySource, metadata?: Json): MessageDraft {
  return { role: 'ASSISTANT', swipe: { parts: [], status: 'STREAMING', metadata, ...getProvenance(source) } };
}

/** For a reply that starts, and for one that resumes after waiting for a tool call. */
export async function resolveModelSettings(
  { db, providers }: ReplyServices,
  viewer: Viewer,
  conversation: Conversation,
  options: ReplyOptions,
): Promise<ReplySettings> {
  assertTokenMatchesAssistant(viewer, conversation);
  const resolved = await resolveSettings(db, conversation, options);
  assertAssistantAvailable(conversation, resolved);
  const model = await providers.resolveModel(resolved.model).catch((error: unknown) => {
    // An end user does not choose the model, and must not read the names of the providers in an input error.
    throw viewer.endUser && error instanceof ApiError && error.code === 'BAD_USER_INPUT'
      ? new ApiError('PROVIDER_ERROR', error.message)
      : error;
  });
  const requestTools = options.tools && validateClientTools(options.tools);
  return { model, resolved, samplingOverrides: options.sampling, requestTools };
}

export async function resolveReplySettings(
  services: ReplyServices,
  viewer: Viewer,
  conversation: Conversation,
  options: ReplyOptions,
): Promise<ReplySettings> {
  const settings = await resolveModelSettings(services, viewer, conversation, options);
  const { resolved, requestTools } = settings;
  const toolSources = { conversation: { ...conversation, ...resolved }, requestTools };
  await assertForcedToolAvailable(services, viewer, toolSources, resolved.sampling);
  return settings;
}

/** Saves the idempotency key, schedules the quota checks and acquires the lease. Adds no round trip of its own. */
export function reserveReply(
  conversationTx: ConversationTransaction,
  viewer: Viewer,
  { messages, reply = messages.at(-1)!.selectedSwipe, fallbackSwipeId }: ReplyTarget,
  saveKey?: SaveIdempotencyKey,
): ReservedReply {
  const message = messages[0]!;
  saveKey?.(conversationTx.tx, [message.id, reply.id]);
  conversationTx.scheduleQuotaCheck('storage', 'tokens');
  if (!viewer.unlimited) conversationTx.scheduleQuotaCheck('replies');
  const lease = acquireReplyLease(conversationTx, reply, fallbackSwipeId);
  return { conversation: conversationTx.conversation, message, reply, replyMessage: messages.at(-1)!, lease };
}

/** Starts generating in the background. The transaction of `reserveReply` must have committed. */
export function startReply(
  services: ReplyServices,
  viewer: Viewer,
  { conversation, message, reply, replyMessage, lease, isWholeHistory }: ReservedReply,
  { resolved, ...settings }: ReplySettings,
): StartedReply {
  const promptText = message.role === 'USER' ? getAnswerText(message.selectedSwipe.parts) : undefined;
  const turn = {
    conversation: { ...conversation, ...resolved },
    message: replyMessage,
    reply,
    promptText,
    onlyMessage: isWholeHistory ? message : undefined,
    ...settings,
  };
  services.replies.start(lease, reply.parts, (output) => generateReply(services, viewer, turn, output));
  return { conversation, message, reply };
}

/**
 * Runs `attempt`, or returns the reply that an earlier request with `input.idempotencyKey` started. `name` and
 * `input` form the stored fingerprint, so `name` must stay the same across releases.
 */
export function runReplyCommand(
  db: Database,
  viewer: Viewer,
  name: string,
  input: ReplyOptions,
  attempt: (saveKey: SaveIdempotencyKey) => Promise<StartedReply>,
): Promise<StartedReply> {
  // Computing the fingerprint recurses into `input`, so its depth must be validated first.
  if (input.idempotencyKey && input.sampling) mergeSampling(input.sampling, {});
  if (input.idempotencyKey && input.tools) validateClientTools(input.tools);
  return runIdempotently(db, viewer, {
    name,
    input,
    attempt,
    async loadStoredResult([messageId, swipeId]) {
      const [message, reply] = await Promise.all([
        getMessage(db, viewer, messageId!),
        getSwipe(db, viewer, swipeId!),
      ]);
      return { conversation: await getConversation(db, viewer, message.conversationId), message, reply };
    },
  });
}
