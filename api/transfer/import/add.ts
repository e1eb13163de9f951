import { ensureEndUser } from '../../applications/end-users.ts';
import { canHaveEndUsers } from '../../applications/permission.ts';
import { insertImportedCheckpoint } from '../../compaction/checkpoint-transfer.ts';
import type { Transaction } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import { getActivePath } from '../../domain/conversation-tree.ts';
import {
  assertRolesAllowed,
  beginDraft,
  computeTreeLayout,
  insertFullMessages,
  publishDraft,
  type NewMessage,
} from '../../history/index.ts';
import { createId } from '../../lib/ids.ts';
import { yieldToEventLoop } from '../../lib/time-slice.ts';
import { insertImportedRecallLinks } from '../../recall/link-transfer.ts';
import { withQuotaChecks } from '../../quotas/quotas.ts';
import { readBatches, type MessageContent } from '../read/spool/spooled-messages.ts';
import { findOrCreateAssistant } from './assistant.ts';
import { AttachedFiles } from './attached-files.ts';
import { saveImportedPrompts } from './captured.ts';
import { resolveCharacterLinks } from './character.ts';
import { getSourceKey, saveImportedMessages, type ImportedMessage } from './imported-messages.ts';
import { MessageIds } from './message-ids.ts';
import { saveOrigin, type Origin } from './origins.ts';
import type { ImportRun } from './run.ts';
import {
  splitIntoBatches,
  splitIntoChunks,
  toConversation,
  type ValidatedConversation,
} from './validated-conversation.ts';

export interface PreparedBatch {
  messages: NewMessage[];
  entries: ImportedMessage[];
}

/** Assigns ids to the messages at `indexes`, and stores them in `ids`, which must already have their parents'. */
export function prepareBatch(
  { messages: { skeleton }, times }: ValidatedConversation,
  indexes: number[],
  contents: MessageContent[],
  ids: MessageIds,
): PreparedBatch {
  const entries: ImportedMessage[] = [];
  const messages = indexes.map((index, offset) => {
    const message = contents[offset]!;
    const id = createId('Message');
    ids.set(index, id);
    const source = getSourceKey(message, ids.get(skeleton.parents[index]!));
    entries.push({ id, source, selected: message.selected, marks: message.fingerprints });
    return Object.assign(message, { id, createdAt: new Date(times[index]!) });
  });
  return { messages, entries };
}

/** Stores the recall links and the import records of `batch`, whose messages must be stored. */
export function saveBatchRecords(
  tx: Transaction,
  conversationId: string,
  format: string,
  { messages, entries }: PreparedBatch,
  ids: MessageIds,
): void {
  for (const message of messages) insertImportedRecallLinks(tx, message, ids.resolve);
  saveImportedMessages(tx, conversationId, entries);
  saveImportedPrompts(tx, conversationId, format, messages);
}

/** An account that cannot have end users imports the conversation as its own. */
async function findOrCreateEndUser(
  { db, ownerId }: ImportRun,
  { tree }: ValidatedConversation,
): Promise<string | null> {
  const owner = { userId: ownerId };
  if (tree.externalId === undefined || !(await canHaveEndUsers(db, owner))) return null;
  return (await ensureEndUser(db, owner, tree.externalId)).id;
}

/** Writes a new conversation in one transaction per batch, and returns its id. The last one makes it visible. */
export async function addConversation(
  run: ImportRun,
  validated: ValidatedConversation,
  origin: Origin,
): Promise<string> {
  const { tree, format, messages: spooledMessages } = validated;
  const { skeleton } = spooledMessages;
  const { segments, getLocation } = computeTreeLayout(skeleton);
  const conversation = await toConversation(run.ownerId, validated);
  const assistantId = await findOrCreateAssistant(run, validated, conversation.id);
  if (assistantId) conversation.assistantId = assistantId;
  Object.assign(conversation, await resolveCharacterLinks(run, validated, conversation.id));
  conversation.endUserId = await findOrCreateEndUser(run, validated);
  // In one project, the conversations of different end users would recall from each other.
  if (tree.externalId !== undefined && !conversation.endUserId) conversation.workspace = null;
  conversation.nextPosition = skeleton.parents.length + 1;
  conversation.messageCount = segments[0]!.messageCount;
  const files = new AttachedFiles(run, validated, conversation.id);
  const ids = new MessageIds(skeleton);
  const leafIndex = getActivePath(skeleton).at(-1) ?? -1;
  const batches = splitIntoBatches(validated, skeleton.parents.keys());

  for await (const [batch, contents] of readBatches(spooledMessages, batches)) {
    const preparedBatch = prepareBatch(validated, batch, contents, ids);
    const { messages } = preparedBatch;
    assertRolesAllowed(conversation, messages);
    const swipes = messages.flatMap((message) => message.swipes);
    for (const swipe of swipes)
      if (assistantId && swipe.assistantId === tree.assistant?.id) swipe.assistantId = assistantId;
    await files.storeFiles(swipes);
    const isLast = batch === batches.at(-1);
    const progress = isLast
      ? { outcome: 'added' as const, conversationId: conversation.id }
      : { draftId: conversation.id, written: batch[0]! / skeleton.parents.length };

    await run.write(progress, (tx) =>
      withQuotaChecks(tx, run.quotas, conversation, async (quotaTx) => {
        // Only the last commit must be durable, and it also flushes the earlier ones.
        if (!isLast) tx.write(sql`SET LOCAL synchronous_commit = off`);
        if (batch === batches[0]) beginDraft(quotaTx, conversation, segments);
        for (const chunk of splitIntoChunks(validated, batch)) {
          const chunkMessages = chunk.map((index) => messages[index - batch[0]!]!);
          insertFullMessages(quotaTx, conversation.id, chunkMessages, chunk.map(getLocation));
          if (chunk.at(-1) !== batch.at(-1)) await yieldToEventLoop();
        }
        for (const { id, checkpoints = [] } of messages)
          for (const checkpoint of checkpoints) insertImportedCheckpoint(tx, id, checkpoint, ids.resolve);
        saveBatchRecords(tx, conversation.id, format, preparedBatch, ids);
        await files.lockFiles(tx, swipes);
        if (!isLast) return;
        saveOrigin(tx, conversation.id, origin, ids.get(leafIndex));
        await publishDraft(tx, conversation);
      }),
    );
  }
  return conversation.id;
}
