import { createUpdateWriter } from '../../db/columns.ts';
import type { Database } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import { getAnswerText } from '../../domain/parts.ts';
import type { Conversation, Message, MessageSource, Role, Swipe } from '../../domain/records.ts';
import { createInputError } from '../../lib/errors.ts';
import { createId } from '../../lib/ids.ts';
import type { Json } from '../../lib/json.ts';
import { assertAtMost, LIMITS } from '../../lib/limits.ts';
import { resolveMetadataChanges, type MetadataChanges } from '../../lib/metadata.ts';
import { stringifyForPostgres } from '../../lib/text.ts';
import { validateMetadata } from '../../lib/validation.ts';
import type { Viewer } from '../../lib/viewer.ts';
import {
  readSwipe,
  withLockedMessage,
  type ConversationTransaction,
} from '../storage/conversation-transaction.ts';
import { insertMessages, insertSwipes } from '../storage/insert.ts';
import { selectPinnedMessages } from '../storage/path.ts';
import { suspendCheckpoints } from '../tree/checkpoint-validity.ts';
import { deriveTitle } from './derived-title.ts';
import { buildSwipe, type SwipeDraft } from './swipes.ts';

export interface MessageDraft {
  role: Role;
  name?: string | null;
  source?: MessageSource | null;
  metadata?: Json;
  pinned?: boolean;
  /** See `turn-context.ts`. */
  context?: string | null;
  swipe: SwipeDraft;
}

/** A write of more messages emits one `MESSAGES_ADDED` event instead of one event for each. */
const MAX_MESSAGE_EVENTS = 100;

const addToSegments = createUpdateWriter<Message[]>(
  'segments',
  {
    conversation_id: ['uuid', ([first]) => first!.conversationId],
    id: ['int', ([first]) => first!.segmentId],
    added_count: ['int', (messages) => messages.length],
  },
  ['conversation_id', 'id'],
  'message_count = message_count + added_count',
);

/** An end user can read every message of its conversations, and must not see instructions. */
export function assertRolesAllowed({ endUserId }: Conversation, messages: { role: Role }[]): void {
  if (endUserId && messages.some(({ role }) => role === 'SYSTEM'))
    throw createInputError(
      "An end user's conversation cannot have a message with the role SYSTEM, because the end user could read it. Use systemPrompt instead.",
    );
}

/** Adds messages to the end of the active path. */
export function addMessages(conversationTx: ConversationTransaction, drafts: MessageDraft[]): Message[] {
  if (drafts.length === 0) return [];
  const { tx, conversation } = conversationTx;
  assertRolesAllowed(conversation, drafts);
  const messages = drafts.map((draft, offset): Message => {
    const id = createId('Message');
    const swipe = buildSwipe(
      { id, conversationId: conversation.id, nextSwipeNumber: 0, swipeCount: 0 },
      draft.swipe,
    );
    return {
      id,
      conversationId: conversation.id,
      segmentId: conversation.leafId,
      position: conversation.nextPosition + offset,
      role: draft.role,
      name: draft.name ?? null,
      source: draft.source ?? 'TEXT',
      selectedSwipe: swipe,
      swipeCount: 1,
      nextSwipeNumber: 1,
      branchIndex: 0,
      branchCount: 1,
      pinned: draft.pinned ?? false,
      hidden: false,
      metadata: draft.metadata ?? null,
      createdAt: swipe.createdAt,
    };
  });
  insertMessages(
    conversationTx,
    messages.map((message, index) => ({ ...message, context: drafts[index]!.context })),
  );
  insertSwipes(
    conversationTx,
    messages.map(({ selectedSwipe }) => selectedSwipe),
  );
  tx.writeRows(addToSegments, [messages]);
  conversationTx.update({
    nextPosition: conversation.nextPosition + messages.length,
    messageCount: conversation.messageCount + messages.length,
  });
  conversationTx.touch();
  if (conversation.title === null) setTitleFromMessages(conversationTx, messages);

  if (messages.length > MAX_MESSAGE_EVENTS) conversationTx.emit({ kind: 'MESSAGES_ADDED' });
  else for (const { id } of messages) conversationTx.emit({ kind: 'MESSAGE_ADDED', messageId: id });
  return messages;
}

function setTitleFromMessages(conversationTx: ConversationTransaction, messages: Message[]): void {
  const title = deriveTitle(
    messages.map(({ role, selectedSwipe: { parts } }) => ({
      role,
      text: getAnswerText(parts),
      fileName: parts.find((part) => part.type === 'file')?.name,
    })),
  );
  if (!title) return;
  conversationTx.update({ title });
  conversationTx.emit({ kind: 'CONVERSATION_UPDATED' });
}

/** Returns the selected swipe of the active path's last message, if it is streaming or waiting for a tool call. */
export function findUnfinishedLastSwipe({
  tx,
  conversation,
}: ConversationTransaction): Promise<Swipe | undefined> {
  return readSwipe(
    tx,
    sql`(
    SELECT id FROM swipes WHERE status IN ('STREAMING', 'AWAITING_APPROVAL', 'AWAITING_TOOL_RESULT') AND id = (
      SELECT selected_swipe_id FROM messages
      WHERE conversation_id = ${conversation.id} AND segment_id = ${conversation.leafId}
      ORDER BY position DESC LIMIT 1))`,
  );
}

/** Pinned messages are read for every model request, so their number is limited. */
export async function assertWithinPinLimit(
  { tx, conversation }: ConversationTransaction,
  addedCount: number,
  subject: string,
): Promise<void> {
  const [row] = await tx.query<{ count: number }>(
    sql`SELECT count(*) FROM (${selectPinnedMessages(conversation.id)}) pins`,
  );
  assertAtMost(subject, row!.count + addedCount, LIMITS.pinnedMessages, 'pinned messages');
}

/** Changes only the fields that are present in `input`. */
export function updateMessage(
  db: Database,
  viewer: Viewer,
  id: string,
  input: MetadataChanges & { pinned?: boolean | null; hidden?: boolean | null },
): Promise<Message> {
  return withLockedMessage(db, viewer, id, async (conversationTx, message) => {
    const newMetadata = resolveMetadataChanges(message.metadata, input);
    const metadata = newMetadata === undefined ? message.metadata : validateMetadata(newMetadata);
    const [pinned, hidden] = [input.pinned ?? message.pinned, input.hidden ?? message.hidden];
    const updatedMessage = { ...message, metadata, pinned, hidden };
    if (pinned && !message.pinned)
      await assertWithinPinLimit(conversationTx, 1, 'With this one, the conversation');
    suspendCheckpoints(conversationTx, updatedMessage);
    conversationTx.tx.write(sql`
      UPDATE messages SET metadata = ${stringifyForPostgres(metadata)}, pinned = ${pinned}, hidden = ${hidden}
      WHERE id = ${id}`);
    conversationTx.emit({ kind: 'MESSAGE_UPDATED', messageId: id });
    return updatedMessage;
  });
}
