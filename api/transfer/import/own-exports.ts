// Recognises files that were exported from a conversation that is still in the account.
import type { Database } from '../../db/database.ts';
import type { ConversationHeader, PortableMessage } from '../../domain/conversation-tree.ts';
import type { Conversation } from '../../domain/records.ts';
import { findConversation, readFullTree } from '../../history/index.ts';
import { getEntityType } from '../../lib/ids.ts';
import type { JsonObject } from '../../lib/json.ts';
import { TimeSlice } from '../../lib/time-slice.ts';
import { readChatIdentity, readMessage } from '../formats/sillytavern.ts';
import { ConversationParseContext } from '../read/parse-context.ts';
import { getFingerprints, hashParts, type SwipeFingerprint } from '../read/spool/fingerprints.ts';
import { toMessageLines } from '../write/sillytavern.ts';
import { findNewSwipeIndexes, type ImportedMessage } from './imported-messages.ts';
import type { ImportRun } from './run.ts';
import { readStoredMessages } from './stored-messages.ts';
import type { ValidatedConversation } from './validated-conversation.ts';

/** Returns the conversation whose id is the file's `sourceId`, unless the two have no content in common. */
export async function findThreadkeepSource(
  db: Database,
  ownerId: string,
  validated: ValidatedConversation,
): Promise<Conversation | null> {
  const { sourceId } = validated.tree;
  const conversation = sourceId ? await findConversation(db, { userId: ownerId }, sourceId) : null;
  if (!conversation || conversation.messageCount === 0) return conversation;
  const messages = await validated.loadOutlines();
  if (messages.length === 0) return conversation;
  const messagesById = new Map(messages.map((message) => [message.sourceId, message]));
  for await (const storedMessage of readFullTree(db, conversation)) {
    const exportedMessages = messagesById.get(storedMessage.id);
    if (!exportedMessages) continue;
    const digests = new Set(await Array.fromAsync(storedMessage.swipes, ({ parts }) => hashParts(parts)));
    if (exportedMessages.fingerprints.some(([digest]) => digests.has(digest))) return conversation;
  }
  return null;
}

/**
 * Reports the messages and swipes of an export that its source conversation lacks. They are not imported, because
 * content that was deleted here is indistinguishable from content that is newer than a restored backup.
 */
export async function reportMissingContent(
  run: ImportRun,
  validated: ValidatedConversation,
  conversationId: string,
): Promise<void> {
  const outlines = await validated.loadOutlines();
  const swipeCounts = new Map(
    outlines.map(({ sourceId = '', fingerprints }) => [sourceId, fingerprints.length]),
  );
  const ids = [...swipeCounts.keys()].filter((id) => getEntityType(id) === 'Message');
  let missingCount = outlines.length;
  for await (const stored of readStoredMessages(run.db, ids))
    if (stored.conversationId === conversationId && stored.swipeCount >= swipeCounts.get(stored.id)!)
      missingCount--;
  if (missingCount === 0) return;
  const message =
    `The stored conversation lacks ${missingCount} of the file's messages, or some of their swipes, and was not changed. ` +
    'To import them, move it to the trash and import the file again.';
  run.reportProblem({ location: validated.location, message, conversationId });
}

/**
 * Returns the conversation whose id is in a SillyTavern header. A branch file inherits that id, but is a
 * different chat.
 */
export async function findSillyTavernSource(
  db: Database,
  ownerId: string,
  tree: ConversationHeader,
): Promise<Conversation | null> {
  const { conversationId, parentChat } = readChatIdentity(tree.metadata);
  const conversation = conversationId
    ? await findConversation(db, { userId: ownerId }, conversationId)
    : null;
  return conversation && readChatIdentity(conversation.metadata).parentChat === parentChat
    ? conversation
    : null;
}

function parseLine(line: JsonObject): PortableMessage {
  using context = new ConversationParseContext();
  return readMessage(line, context);
}

/** Adds the swipes that `entry` lacks, and the timestamps that an export gives to undated ones. */
function extendEntry(entry: ImportedMessage, fingerprints: SwipeFingerprint[]): ImportedMessage {
  const timesByDigest = new Map(fingerprints.map(([digest, time]) => [digest, time]));
  const knownFingerprints = entry.marks.map(([digest, time, fileCount]): SwipeFingerprint => {
    return [digest, time || (timesByDigest.get(digest) ?? 0), fileCount];
  });
  return {
    ...entry,
    marks: knownFingerprints.concat(
      findNewSwipeIndexes(entry, fingerprints).map((index) => fingerprints[index]!),
    ),
  };
}

/**
 * Returns `importedMessages` extended with what a SillyTavern export of `conversation` contains, because
 * locally added messages and swipes have no stored entries.
 */
export async function addExportedEntries(
  db: Database,
  conversation: Conversation,
  importedMessages: ImportedMessage[],
): Promise<ImportedMessage[]> {
  const entries = new Map(importedMessages.map((entry) => [entry.id, entry]));
  const toolEntries: ImportedMessage[] = [];
  const timeSlice = new TimeSlice();
  for await (const message of readFullTree(db, conversation)) {
    const { id, parentId } = message;
    const swipes = await Array.fromAsync(message.swipes);
    const exported = toMessageLines({ ...message, swipes }).map((line): ImportedMessage => {
      const parsedLine = parseLine(line);
      const source: ImportedMessage['source'] = [parsedLine.role, parentId];
      return { id, source, selected: parsedLine.selected, marks: getFingerprints(parsedLine), isLocal: true };
    });
    const current = exported.pop()!;
    // A reply's tool calls are exported as a line before it.
    toolEntries.push(...exported);
    const importedMessage = entries.get(id);
    if (!importedMessage) entries.set(id, current);
    else {
      const exportedSource = typeof importedMessage.source === 'string' ? current.source : undefined;
      entries.set(id, { ...extendEntry(importedMessage, current.marks), exportedSource });
    }
    if (timeSlice.isExpired) await timeSlice.yieldToEventLoop();
  }
  return [...toolEntries, ...entries.values()];
}
