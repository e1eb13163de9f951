// The commands that start a reply at the end of a path. Each stores all of its changes in one transaction.
import { assertSettingReferencesValid } from '../assistants/conversation-settings.ts';
import { assertFitsContextWindow } from '../context/admission.ts';
import type { Database } from '../db/database.ts';
import { toTextParts } from '../domain/parts.ts';
import type { Conversation, Message, MessageSource } from '../domain/records.ts';
import { assertAttachmentsSupported } from '../files/attachments.ts';
import {
  activateBranch,
  addMessages,
  findUnfinishedLastSwipe,
  findLastActiveLeaf,
  getConversation,
  getMessage,
  loadFileParts,
  lockOwnedFiles,
  startConversation,
  withLockedConversation,
  withLockedMessage,
  type ConversationTransaction,
  type MessageDraft,
} from '../history/index.ts';
import { ApiError, createInputError, quoteValue } from '../lib/errors.ts';
import type { Json } from '../lib/json.ts';
import { assertInputAtMost, LIMITS } from '../lib/limits.ts';
import {
  validateLongText,
  validateMessageText,
  validateMetadata,
  validatePrompt,
} from '../lib/validation.ts';
import type { Viewer } from '../lib/viewer.ts';
import { buildNewConversation, type NewConversationInput } from './new-conversation.ts';
import { saveReplyResult } from './result.ts';
import {
  buildReplyMessage,
  reserveReply,
  resolveReplySettings,
  runReplyCommand,
  startReply,
  type ReplyOptions,
  type ReplyServices,
  type StartedReply,
} from './start.ts';

/** The end of a path, at which a command appends. */
interface Destination extends Pick<
  NewConversationInput,
  'conversationId' | 'newConversation' | 'temporary' | 'assistantId'
> {
  /** A message whose branch is activated and continued instead of the active branch. */
  through?: string | null;
}

export interface SendInput extends Destination, NewConversationInput, ReplyOptions {
  text: string;
  context?: string | null;
  contextToken?: string | null;
  fileIds?: string[] | null;
  source?: MessageSource | null;
  metadata?: Json;
}

/** Returns the conversation to send to, with the path through `through` as its active path. Stores nothing. */
async function resolveSendConversation(
  services: ReplyServices,
  viewer: Viewer,
  { conversationId, through, assistantId }: Destination,
  newConversation?: Conversation,
): Promise<Conversation> {
  const { db } = services;
  if (newConversation) await assertSettingReferencesValid(services, viewer, newConversation);
  const conversation = newConversation ?? (await getConversation(db, viewer, conversationId!));
  if (assistantId != null && assistantId !== conversation.assistantId)
    throw createInputError(
      `assistantId must be omitted or match the conversation's; received ${quoteValue(assistantId)}. Use updateConversation to change it.`,
      'assistantId',
    );
  if (through == null) return conversation;
  const message = await getMessage(db, viewer, through);
  if (message.conversationId !== conversation.id)
    throw createInputError(
      `through must be a message of the conversation given as conversationId; received ${quoteValue(through)}.`,
      'through',
    );
  return { ...conversation, leafId: (await findLastActiveLeaf(db, conversation, message)).id };
}

/**
 * Runs `work` in a transaction in which a message can be appended to `conversation`. Inserts the conversation if
 * it is new. Otherwise locks it, activates the branch of `through`, and closes the last turn.
 */
function withSendTransaction<Result>(
  db: Database,
  viewer: Viewer,
  conversation: Conversation,
  { conversationId, newConversation, through, temporary }: Destination,
  work: (conversationTx: ConversationTransaction) => Promise<Result>,
): Promise<Result> {
  if (conversationId == null)
    return startConversation(db, viewer, conversation, work, {
      externalId: newConversation?.externalId,
      isGrouped: true,
    });

  async function prepareAndRun(
    conversationTx: ConversationTransaction,
    throughMessage?: Message,
  ): Promise<Result> {
    if (throughMessage) await activateBranch(conversationTx, throughMessage);
    if (temporary && !conversationTx.conversation.temporary)
      throw createInputError(
        'temporary is true, but the conversation is not temporary. Omit conversationId to start a temporary one.',
        'temporary',
      );
    await closeLastTurn(conversationTx);
    return work(conversationTx);
  }
  return through == null
    ? withLockedConversation(db, viewer, conversationId, prepareAndRun, { isGrouped: true })
    : withLockedMessage(db, viewer, through, prepareAndRun);
}

/** Throws `CONFLICT` if the last reply is streaming, and stops it if it waits for a tool call. */
async function closeLastTurn(conversationTx: ConversationTransaction): Promise<void> {
  const swipe = await findUnfinishedLastSwipe(conversationTx);
  if (swipe?.status === 'STREAMING')
    throw new ApiError('CONFLICT', 'A reply is still being written. Wait for it, or stop it.');
  if (swipe) await saveReplyResult(conversationTx, swipe, { status: 'STOPPED' });
}

function resolveTurnContext(
  { contextTokens }: ReplyServices,
  viewer: Viewer,
  { context, contextToken }: SendInput,
): string | null {
  return contextToken == null
    ? validateLongText('context', context, LIMITS.turnContextBytes)
    : contextTokens.readContext(viewer, contextToken);
}

export function sendMessage(
  services: ReplyServices,
  viewer: Viewer,
  input: SendInput,
): Promise<StartedReply> {
  const { db } = services;
  const fileIds = [...new Set(input.fileIds)];
  assertInputAtMost('fileIds', fileIds.length, LIMITS.filesPerMessage, 'files');
  const text = fileIds.length > 0 ? validateMessageText(input.text) : validatePrompt(input.text);
  const metadata = validateMetadata(input.metadata);
  const newConversation = buildNewConversation(viewer, input);
  // `through` is excluded from the idempotency fingerprint: a client whose response was lost then sees
  // that branch as the active one, and retries without it.
  const { through: _through, ...fingerprintedInput } = input;

  return runReplyCommand(db, viewer, 'send', fingerprintedInput, async (saveKey) => {
    const context = resolveTurnContext(services, viewer, input);
    const conversation = await resolveSendConversation(services, viewer, input, newConversation);
    const files = await loadFileParts(db, viewer.userId, fileIds);
    const settings = await resolveReplySettings(services, viewer, conversation, input);

    const parts = [...files, ...toTextParts(text)];
    await assertAttachmentsSupported(services, viewer.userId, settings.model, files);
    await assertFitsContextWindow(db, { ...conversation, ...settings.resolved }, settings.model, {
      parts,
      context,
    });

    const prompt: MessageDraft = { role: 'USER', source: input.source, metadata, context, swipe: { parts } };
    const reservedReply = await withSendTransaction(
      db,
      viewer,
      conversation,
      input,
      async (conversationTx) => {
        await lockOwnedFiles(conversationTx.tx, viewer.userId, fileIds);
        const messages = addMessages(conversationTx, [prompt, buildReplyMessage(settings)]);
        return reserveReply(conversationTx, viewer, { messages }, saveKey);
      },
    );
    // Positions are never reused, so nothing precedes the first one.
    const isWholeHistory = reservedReply.message.position === 1 && !context;
    return startReply(services, viewer, { ...reservedReply, isWholeHistory }, settings);
  });
}

/** Appends a reply to the history as it is, without a new user message. */
export function answerHistory(
  services: ReplyServices,
  viewer: Viewer,
  input: ReplyOptions & { conversationId: string; through?: string | null },
): Promise<StartedReply> {
  const { db } = services;
  const { through: _through, ...fingerprintedInput } = input;
  return runReplyCommand(db, viewer, 'answer', fingerprintedInput, async (saveKey) => {
    const conversation = await resolveSendConversation(services, viewer, input);
    const settings = await resolveReplySettings(services, viewer, conversation, input);
    const reservedReply = await withSendTransaction(
      db,
      viewer,
      conversation,
      input,
      async (conversationTx) => {
        const messages = addMessages(conversationTx, [buildReplyMessage(settings)]);
        return reserveReply(conversationTx, viewer, { messages }, saveKey);
      },
    );
    return startReply(services, viewer, reservedReply, settings);
  });
}
