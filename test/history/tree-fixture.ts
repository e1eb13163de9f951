import type { Database } from '../../api/db/database.ts';
import { toTreeLinks, type TreeMessage } from '../../api/domain/conversation-tree.ts';
import {
  beginDraft,
  buildConversation,
  computeTreeLayout,
  insertFullMessages,
  publishDraft,
  type NewMessage,
} from '../../api/history/index.ts';
import { createId } from '../../api/lib/ids.ts';
import type { Viewer } from '../../api/lib/viewer.ts';
import { withQuotaChecks } from '../../api/quotas/quotas.ts';

export function buildNewMessage(): NewMessage {
  const swipes = [{ parts: [{ type: 'text' as const, text: 'Text' }] }];
  return { id: createId('Message'), role: 'USER', createdAt: new Date(), swipes, selected: 0 };
}

/** Stores a tree as an import does. Returns the conversation's id, and the id of each of `nodes`. */
export async function importTree(
  db: Database,
  viewer: Viewer,
  nodes: Pick<TreeMessage, 'parent' | 'preferred'>[],
) {
  const messages = nodes.map((node) => ({ ...buildNewMessage(), ...node }));
  const { segments, getLocation } = computeTreeLayout(toTreeLinks(messages));
  const locations = messages.map((_, index) => getLocation(index));
  const conversation = {
    ...buildConversation(viewer, { title: 'Tree' }),
    nextPosition: messages.length + 1,
    messageCount: segments[0]!.messageCount,
  };
  await db.transaction(async (tx) => {
    await withQuotaChecks(tx, viewer.quotas, conversation, (quotaTx) => {
      beginDraft(quotaTx, conversation, segments);
      insertFullMessages(quotaTx, conversation.id, messages, locations);
    });
    await publishDraft(tx, conversation);
  });
  return { conversationId: conversation.id, messageIds: messages.map(({ id }) => id) };
}
