// A response is a reply's swipe together with the parameters of its request.
import type { Database } from '../db/database.ts';
import { withDiskReserve } from '../db/with-disk-reserve.ts';
import type { Swipe } from '../domain/records.ts';
import {
  findResponseParameters,
  findSwipe,
  markConversationForPurge,
  purgeSwipe,
  saveResponseParameters,
  withLockedSwipe,
  type ConversationTransaction,
} from '../history/index.ts';
import type { JsonObject } from '../lib/json.ts';
import type { ReadBudget } from '../lib/read-budget.ts';
import type { Viewer } from '../lib/viewer.ts';

export interface StoredResponse {
  swipe: Swipe;
  /** The request's parameters in the protocol's own format. */
  parameters: JsonObject;
  /** Set if the request created the conversation: its `nextPosition` after the reply. */
  initialNextPosition?: number;
}

type ResponseDocument = Omit<StoredResponse, 'swipe'>;

export function saveResponse(
  conversationTx: ConversationTransaction,
  { swipe, parameters }: StoredResponse,
  isNewConversation: boolean,
): void {
  const document: ResponseDocument = { parameters };
  if (isNewConversation) document.initialNextPosition = conversationTx.conversation.nextPosition;
  saveResponseParameters(conversationTx, swipe, JSON.stringify(document));
}

export async function findResponse(
  db: Database,
  viewer: Viewer,
  swipeId: string,
  budget?: ReadBudget,
): Promise<StoredResponse | undefined> {
  const swipe = await findSwipe(db, viewer, swipeId, budget);
  const document = swipe && (await findResponseParameters(db, swipe));
  return swipe && document ? { swipe, ...(JSON.parse(document) as ResponseDocument) } : undefined;
}

/** Returns true if no message or swipe was added after the request that created the conversation. */
async function containsOnlyResponse(
  { tx, conversation }: ConversationTransaction,
  { initialNextPosition }: StoredResponse,
): Promise<boolean> {
  if (conversation.nextPosition !== initialNextPosition) return false;
  const where = { conversationId: conversation.id, swipeCount: { gt: 1 } };
  return (await tx.prisma.message.count({ where })) === 0;
}

/** Permanently deletes the reply or, if it contains nothing but this response, its conversation. */
export function deleteResponse(db: Database, viewer: Viewer, stored: StoredResponse): Promise<void> {
  return withLockedSwipe(
    withDiskReserve(db),
    viewer,
    stored.swipe.id,
    async (conversationTx, message, swipe) => {
      if (await containsOnlyResponse(conversationTx, stored)) markConversationForPurge(conversationTx);
      else await purgeSwipe(conversationTx, message, swipe);
    },
  );
}
