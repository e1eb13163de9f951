import type { Database } from '../../api/db/database.ts';
import { sql } from '../../api/db/sql.ts';
import { toTextParts } from '../../api/domain/parts.ts';
import { addBranch } from '../../api/history/messages/branches.ts';
import { addMessages, type MessageDraft } from '../../api/history/messages/messages.ts';
import {
  withLockedConversation,
  withLockedMessage,
} from '../../api/history/storage/conversation-transaction.ts';
import { createId } from '../../api/lib/ids.ts';
import type { Viewer } from '../../api/lib/viewer.ts';

export async function addUser(db: Database): Promise<Viewer> {
  const userId = createId('User');
  await db.query(
    sql`INSERT INTO users (id, name, email) VALUES (${userId}, 'User', ${`${userId}@example.com`})`,
  );
  return { userId, scopes: [], quotas: {} };
}

export function buildTextDraft(text: string, index: number): MessageDraft {
  return { role: index % 2 ? 'ASSISTANT' : 'USER', swipe: { parts: toTextParts(text) } };
}

export function appendDrafts(db: Database, viewer: Viewer, conversationId: string, drafts: MessageDraft[]) {
  return withLockedConversation(db, viewer, conversationId, (edit) => addMessages(edit, drafts));
}

export function branchWithDrafts(db: Database, viewer: Viewer, messageId: string, drafts: MessageDraft[]) {
  return withLockedMessage(db, viewer, messageId, (edit, message) => addBranch(edit, message, drafts));
}
