import { createCompositeKeyLoader } from '../../db/batch-loader.ts';
import { buildBulkInsert, buildRowTable } from '../../db/columns.ts';
import type { Database } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import { parseDirectives, type Directive } from '../../domain/directives.ts';
import type { Swipe } from '../../domain/records.ts';
import { sanitizeForPostgres } from '../../lib/text.ts';
import type { Owner } from '../../lib/viewer.ts';
import type { ConversationTransaction } from '../storage/conversation-transaction.ts';
import { IS_LIVE, joinById } from '../storage/rows.ts';

type Answer = Pick<Swipe, 'parts' | 'status' | 'finishReason'>;

/** Returns true if the model finished its text. An appended or edited swipe has a null `finishReason`. */
function hasEndedNormally({ status, finishReason }: Answer): boolean {
  return status === 'COMPLETE' && [null, 'STOP', 'TOOL_CALLS'].includes(finishReason);
}

/**
 * Ignores the last line of an unfinished answer, because truncation can change its meaning: `@files::delete
 * /ho`.
 */
export function extractDirectives(answer: Answer): Directive[] {
  // A tool call terminates the line before it.
  const texts = answer.parts.map((part) =>
    part.type === 'text' ? part.text : part.type === 'tool' ? '\n' : '',
  );
  return parseDirectives(texts.join('') + (hasEndedNormally(answer) ? '\n' : ''));
}

/** Stores the directives of `swipe`, and returns the line numbers of those that were not already stored. */
export async function recordDirectives({ tx }: ConversationTransaction, swipe: Swipe): Promise<number[]> {
  const directives = extractDirectives(swipe);
  if (directives.length === 0) return [];
  const insert = buildBulkInsert(
    'directives',
    {
      swipe_id: ['uuid', () => swipe.id],
      conversation_id: ['uuid', () => swipe.conversationId],
      line: ['int', ({ line }) => line],
      target: ['text', ({ target }) => target],
      action: ['text', ({ action }) => action],
      argument: ['text', ({ argument }) => argument && sanitizeForPostgres(argument)],
    },
    directives,
  );
  const insertedRows = await tx.query<{ line: number }>(sql`${insert} ON CONFLICT DO NOTHING RETURNING line`);
  return insertedRows.map(({ line }) => line).sort((a, b) => a - b);
}

/** Emits an event for each new directive of `swipe`. Call it after the swipe's text is stored. */
export async function emitDirectiveEvents(
  conversationTx: ConversationTransaction,
  swipe: Swipe,
): Promise<void> {
  for (const directiveLine of await recordDirectives(conversationTx, swipe))
    conversationTx.emit({ kind: 'DIRECTIVE', messageId: swipe.messageId, swipeId: swipe.id, directiveLine });
}

type DirectiveKey = { ownerId: string; swipeId: string; line: number };

const loadDirective = createCompositeKeyLoader(async (db, keys: DirectiveKey[]) => {
  const requested = buildRowTable(
    'requested',
    {
      key_index: ['int', (_key, index) => index],
      owner_id: ['uuid', (key) => key.ownerId],
      swipe_id: ['uuid', (key) => key.swipeId],
      line: ['int', (key) => key.line],
    },
    keys,
  );
  const rows = await db.query<Directive & { keyIndex: number }>(sql`
    SELECT key_index, d.line, target, action, argument
    FROM ${requested} JOIN directives d USING (swipe_id, line) ${joinById('conversations', 'c', 'd.conversation_id')}
    WHERE c.owner_id = requested.owner_id AND ${IS_LIVE}`);
  return rows.map(({ keyIndex, ...directive }) => [keys[keyIndex]!, directive]);
});

/** Returns the directive that an event refers to, or null if its swipe has been deleted. */
export async function findDirective(
  db: Database,
  { userId }: Owner,
  { swipeId, directiveLine }: { swipeId?: string | null; directiveLine?: number | null },
): Promise<Directive | null> {
  if (swipeId == null || directiveLine == null) return null;
  return (await loadDirective(db, { ownerId: userId, swipeId, line: directiveLine })) ?? null;
}
