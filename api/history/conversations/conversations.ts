import { ensureEndUser } from '../../applications/end-users.ts';
import type { Database, Transaction } from '../../db/database.ts';
import type { Conversation } from '../../domain/records.ts';
import { runIdempotently, type IdempotentInput } from '../../idempotency/idempotency.ts';
import { createId } from '../../lib/ids.ts';
import { resolveMetadataChanges, type MetadataChanges } from '../../lib/metadata.ts';
import { getOwnership, type Owner, type Viewer, type Writer } from '../../lib/viewer.ts';
import { resetTitle } from '../messages/derived-title.ts';
import { buildSettingsUpdate } from '../storage/conversation-columns.ts';
import { ConversationTransaction, withLockedConversation } from '../storage/conversation-transaction.ts';
import { insertConversation } from '../storage/insert.ts';
import { findConversation } from '../storage/lookups.ts';
import { replaceTagUses } from '../storage/tags.ts';
import { applySettings, DEFAULT_SETTINGS, type SettingsInput } from './settings.ts';

/** Returns an empty, unsaved conversation. */
export function buildConversation(owner: Owner, input: SettingsInput): Conversation {
  const now = new Date();
  const settings = applySettings(DEFAULT_SETTINGS, input);
  return {
    ...settings,
    hasCustomTitle: settings.title !== null,
    titleSourceTime: null,
    id: createId('Conversation'),
    ...getOwnership(owner),
    assistantId: owner.endUser?.assistantId ?? settings.assistantId,
    characterId: null,
    personaName: null,
    lorebookIds: [],
    leafId: 0,
    nextPosition: 1,
    messageCount: 0,
    createdAt: now,
    updatedAt: now,
  };
}

type Work<Result> = (conversationTx: ConversationTransaction) => Result | Promise<Result>;

export function startConversationInTransaction<Result>(
  tx: Transaction,
  { quotas }: Writer,
  draft: Conversation,
  work: Work<Result>,
): Promise<Result> {
  // `draft` is copied, because a transaction is retried after a deadlock.
  return ConversationTransaction.apply(tx, { ...draft }, quotas, (conversationTx) => {
    insertConversation(conversationTx, draft, 'LIVE');
    conversationTx.emit({ kind: 'CONVERSATION_CREATED' });
    return work(conversationTx);
  });
}

/**
 * Inserts `draft` and runs `work` on it, in one transaction. With `externalId`, the conversation is for that end user
 * of `writer`, which the transaction creates if necessary. `isGrouped` allows a group commit, with the limits of
 * `TransactionOptions.groupKey`.
 */
export function startConversation<Result>(
  db: Database,
  writer: Writer,
  draft: Conversation,
  work: Work<Result>,
  { externalId, isGrouped }: { externalId?: string | null; isGrouped?: boolean } = {},
): Promise<Result> {
  return db.transaction(
    async (tx) => {
      const endUserId =
        externalId == null ? draft.endUserId : (await ensureEndUser(tx, writer, externalId)).id;
      return startConversationInTransaction(tx, writer, { ...draft, endUserId }, work);
    },
    { groupKey: isGrouped ? draft.id : undefined },
  );
}

export async function createConversation(
  db: Database,
  viewer: Viewer,
  input: SettingsInput & IdempotentInput & { externalId?: string | null },
): Promise<Conversation> {
  const draft = buildConversation(viewer, input);
  return runIdempotently(db, viewer, {
    name: 'createConversation',
    input,
    attempt: (saveKey) =>
      startConversation(
        db,
        viewer,
        draft,
        ({ tx, conversation }) => {
          saveKey(tx, [conversation.id]);
          return conversation;
        },
        { externalId: input.externalId, isGrouped: true },
      ),
    loadStoredResult: ([id]) => findConversation(db, viewer, id!),
  });
}

export function changeSettings(conversationTx: ConversationTransaction, input: SettingsInput): Conversation {
  const settings = applySettings(conversationTx.conversation, input);
  // A client that submits every field repeats a derived title, which does not make it custom.
  if (settings.title !== conversationTx.conversation.title)
    Object.assign(conversationTx.conversation, {
      hasCustomTitle: settings.title !== null,
      titleSourceTime: null,
    });
  // The trigger `create_project` may insert a project, which outlives the setting.
  if (settings.workspace !== null && settings.workspace !== conversationTx.conversation.workspace)
    conversationTx.scheduleQuotaCheck('storage');
  const conversation = Object.assign(conversationTx.conversation, settings);
  conversationTx.tx.write(buildSettingsUpdate(conversation));
  if (input.tags !== undefined) replaceTagUses(conversationTx.tx, conversation);
  // Resets the idle time. Otherwise an old conversation would expire as soon as it became temporary.
  if (input.temporary) conversationTx.touch();
  conversationTx.emit({ kind: 'CONVERSATION_UPDATED' });
  return conversation;
}

export type CharacterLinks = Partial<Pick<Conversation, 'characterId' | 'personaName' | 'lorebookIds'>>;

/** Writes the fields that `links` has. The caller checks that the conversation's owner owns their ids. */
export function changeCharacterLinks(
  conversationTx: ConversationTransaction,
  links: CharacterLinks,
): Conversation {
  const conversation = Object.assign(conversationTx.conversation, links);
  conversationTx.tx.write(buildSettingsUpdate(conversation, ['characterId', 'personaName', 'lorebookIds']));
  conversationTx.emit({ kind: 'CONVERSATION_UPDATED' });
  return conversation;
}

export function updateConversation(
  db: Database,
  viewer: Viewer,
  id: string,
  input: SettingsInput & MetadataChanges,
): Promise<Conversation> {
  return withLockedConversation(db, viewer, id, async (conversationTx) => {
    const metadata = resolveMetadataChanges(conversationTx.conversation.metadata, input);
    const conversation = changeSettings(conversationTx, { ...input, metadata });
    if (input.title !== undefined && conversation.title === null) await resetTitle(conversationTx);
    return conversation;
  });
}
