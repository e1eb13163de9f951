// Matches a ChatGPT or Claude export against the replies that were captured from the same conversation.
import { createHash } from 'node:crypto';
import type { Database, Transaction } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import { getSelectedSwipe } from '../../domain/conversation-tree.ts';
import { getAnswerText, type Part } from '../../domain/parts.ts';
import type { Swipe } from '../../domain/records.ts';
import {
  changeSettings,
  findSwipe,
  MAX_POSITION,
  readMessages,
  selectIdsBefore,
  withLockedConversation,
  type NewMessage,
} from '../../history/index.ts';
import { LIMITS } from '../../lib/limits.ts';
import { hashParts, type SwipeFingerprint } from '../read/spool/fingerprints.ts';
import { readContent } from '../read/spool/spooled-messages.ts';
import { matchImportedMessages, readImportedMessages, type ImportedMessage } from './imported-messages.ts';
import type { PreviousImport } from './origins.ts';
import type { ImportRun } from './run.ts';
import type { ValidatedConversation } from './validated-conversation.ts';

/** The name of the captured site of each format whose ids are the site's. */
export const SITES_BY_FORMAT: Record<string, string> = { CHATGPT: 'chatgpt', CLAUDE: 'claude' };

/** Returns the value of a key column of `captures`, for the site's `ids`. */
export function hashCaptureKey(ownerId: string, site: string, ...ids: unknown[]): string {
  return createHash('sha256')
    .update(JSON.stringify([ownerId, site, ...ids]))
    .digest('base64url')
    .slice(0, 22);
}

/** A site's ids are much shorter, and an index entry has a size limit. */
const MAX_SOURCE_ID_LENGTH = 200;

/** Records the site's ids of the user messages in `messages`, unless captures cannot refer to `format`. */
export function saveImportedPrompts(
  tx: Transaction,
  conversationId: string,
  format: string,
  messages: Pick<NewMessage, 'id' | 'role' | 'sourceId'>[],
): void {
  if (!SITES_BY_FORMAT[format]) return;
  const prompts = messages.filter(
    ({ role, sourceId }) => role === 'USER' && sourceId && sourceId.length <= MAX_SOURCE_ID_LENGTH,
  );
  tx.write(sql`
    INSERT INTO imported_prompts (conversation_id, source_id, message_id)
    SELECT ${conversationId}, * FROM unnest(
      ${prompts.map(({ sourceId }) => sourceId)}::text[], ${prompts.map(({ id }) => id)}::uuid[])
    ON CONFLICT DO NOTHING`);
}

interface CapturedReply {
  promptId: string | null;
  swipeId: string;
}

/** A capture omits tool calls and files, so an exported reply can have more than its captured copy. */
function containsReply(captured: Part[], exported: Part[]): boolean {
  return (
    getAnswerText(captured).trim() === getAnswerText(exported).trim() &&
    exported.every(({ type }) => captured.some((part) => part.type === type))
  );
}

/**
 * Returns the entry of the captured message that corresponds to the exported reply at `index`. Regenerated
 * replies are siblings in an export and swipes in a capture, so several can have one message.
 */
async function matchReply(
  { db, ownerId }: ImportRun,
  { messages }: ValidatedConversation,
  index: number,
  captures: CapturedReply[],
): Promise<ImportedMessage | undefined> {
  const message = await readContent(messages, index);
  const results = await Promise.all(
    captures.map(({ swipeId }) => findSwipe(db, { userId: ownerId }, swipeId)),
  );
  const swipes = results.filter((swipe): swipe is Swipe => swipe !== null);
  const entry = { source: message.sourceId!, selected: 0, marks: message.fingerprints };
  // No message has this id, so the merge treats the reply as deleted.
  if (swipes.length === 0) return { ...entry, id: captures[0]!.swipeId };
  const copy = swipes.find(({ parts }) => containsReply(parts, getSelectedSwipe(message).parts));
  if (copy) return { ...entry, id: copy.messageId };
  if (!messages.skeleton.isPreferred[index]) return undefined;
  // The merge adds the exported reply as a swipe, and selects it if the latest capture is still selected.
  const { messageId, parts } = swipes.at(-1)!;
  return { ...entry, id: messageId, marks: [[hashParts(parts), 0, 0]] };
}

/** The export's title and metadata replace the defaults that a capture has. */
function copyDetails({ db, writer }: ImportRun, { tree }: ValidatedConversation, id: string): Promise<void> {
  return withLockedConversation(db, writer, id, (conversationTx) => {
    const { conversation } = conversationTx;
    // Assigned directly, because imported values are not subject to the size limits of input.
    conversation.metadata ??= tree.metadata ?? null;
    conversation.summary ??= tree.summary ?? null;
    changeSettings(conversationTx, {
      title: conversation.hasCustomTitle ? undefined : tree.title?.slice(0, LIMITS.nameLength),
    });
  });
}

async function findCapturedConversationId(db: Database, threadKey: string): Promise<string | undefined> {
  const where = { threadKey, conversation: { state: 'LIVE' as const } };
  return (await db.prisma.capture.findFirst({ where, orderBy: { swipeId: 'desc' } }))?.conversationId;
}

/**
 * Returns the captured conversation as an earlier import, or else `previous`. A captured turn is matched only
 * if the turns before it are. History cannot be inserted before a message, so an export with uncaptured earlier
 * turns is added in full as a branch.
 */
export async function matchCapturedConversation(
  run: ImportRun,
  validated: ValidatedConversation,
  previous: PreviousImport | undefined,
): Promise<PreviousImport | undefined> {
  const { db, ownerId } = run;
  const { tree, format } = validated;
  const site = SITES_BY_FORMAT[format];
  if (!site || !tree.sourceId || (previous && !previous.matches)) return previous;
  const conversationId = await findCapturedConversationId(db, hashCaptureKey(ownerId, site, tree.sourceId));
  if (!conversationId || (previous && previous.conversationId !== conversationId)) return previous;

  const records = await db.prisma.capture.findMany({
    where: { conversationId },
    orderBy: { swipeId: 'asc' },
  });
  const outlines = await validated.loadOutlines();
  const capturesByPrompt = Map.groupBy(records, ({ promptKey }) => promptKey);
  const getCaptures = (index: number): CapturedReply[] =>
    capturesByPrompt.get(hashCaptureKey(ownerId, site, tree.sourceId, outlines[index]!.sourceId)) ?? [];
  const matches = await matchImportedMessages(await readImportedMessages(db, conversationId), outlines);
  const [lastMessage] = await readMessages(db, selectIdsBefore({ conversationId }, MAX_POSITION, 1));
  let hasLastMessage = false;

  for (const [index, message] of outlines.entries()) {
    const { role, parent, sourceId, fingerprints } = message;
    const captures = role === 'USER' ? getCaptures(index) : [];
    hasLastMessage ||= captures.some(({ swipeId }) => swipeId === lastMessage?.selectedSwipe.id);
    if (matches[index] || (parent !== null && !matches[parent])) continue;
    const promptId = captures.findLast((capture) => capture.promptId)?.promptId;
    if (promptId) {
      // A captured prompt has only its text, so an exported one with files is added as a swipe.
      const marks = fingerprints.map(([digest, time]): SwipeFingerprint => [digest, time, 0]);
      matches[index] = { id: promptId, source: sourceId!, selected: 0, marks };
    } else if (role === 'ASSISTANT' && parent !== null) {
      const replies = getCaptures(parent).filter((capture) => capture.promptId === matches[parent]!.id);
      if (replies.length > 0) matches[index] = await matchReply(run, validated, index, replies);
    }
  }
  const origin = await db.prisma.importSource.findUnique({ where: { conversationId } });
  if (!origin) await copyDetails(run, validated, conversationId);
  // The export's path becomes active only if it continues from the last captured turn.
  const lastMessageId = hasLastMessage ? lastMessage!.id : (origin?.lastMessageId ?? null);
  return { conversationId, lastMessageId, matches };
}
