// Finds the conversation and the turn that an import of the site's export created.
import type { Transaction } from '../db/database.ts';
import type { Conversation, Message } from '../domain/records.ts';
import { readMessage, readMessages, selectIdsAfter } from '../history/index.ts';
import { SITES_BY_FORMAT } from '../transfer/import/captured.ts';
import { getOriginKey } from '../transfer/import/origins.ts';
import type { CapturedReply } from './read.ts';

export async function findImportedConversationId(
  tx: Transaction,
  ownerId: string,
  { site, threadId }: CapturedReply,
): Promise<string | undefined> {
  const format = Object.keys(SITES_BY_FORMAT).find((name) => SITES_BY_FORMAT[name] === site);
  if (!format || !threadId) return undefined;
  const where = { key: getOriginKey(ownerId, format, threadId), conversation: { state: 'LIVE' as const } };
  return (await tx.prisma.importSource.findFirst({ where, orderBy: { conversationId: 'desc' } }))
    ?.conversationId;
}

/** Returns the imported prompt that has the site's id `sourceId`, and the reply that follows it. */
export async function findImportedTurn(
  tx: Transaction,
  conversation: Conversation,
  sourceId: string | undefined,
): Promise<{ prompt: Message; message?: Message } | undefined> {
  const conversationId = conversation.id;
  if (sourceId === undefined) return undefined;
  const importedPrompt = await tx.prisma.importedPrompt.findUnique({
    where: { conversationId_sourceId: { conversationId, sourceId } },
  });
  const prompt = importedPrompt && (await readMessage(tx, importedPrompt.messageId));
  if (!prompt) return undefined;
  const [next] = await readMessages(
    tx,
    selectIdsAfter({ conversationId, leafId: prompt.segmentId }, prompt.position, 1),
  );
  return { prompt, message: next?.role === 'ASSISTANT' ? next : undefined };
}
