// A title that no client set is derived from a message, and is replaced when that message's text is deleted.
import { raw, sql, type Sql } from '../../db/sql.ts';
import type { Role } from '../../domain/records.ts';
import { TITLE_SOURCE_LENGTH, truncateToTitle } from '../../domain/title.ts';
import type { ConversationTransaction } from '../storage/conversation-transaction.ts';
import { selectIdsAfter } from '../storage/path.ts';
import { JOIN_SELECTED_SWIPE, joinById } from '../storage/rows.ts';

export interface TitleSource {
  role: Role;
  text: string;
  /** The name of the swipe's first file part. */
  fileName?: string | null;
}

/** How many messages at the start of the active path `resetTitle` considers. */
const MAX_CANDIDATE_COUNT = 100;

/**
 * `s.layout` without escapes of U+0000 or of surrogates, which `->>` rejects. Version 0.1.0 stored them in the
 * keys of a tool's input. Escaped backslashes are rewritten first, so that they cannot start a match.
 */
const SANITIZED_LAYOUT = raw(
  String.raw`regexp_replace(replace(s.layout::text, '\\', '\u005c'), '\\u(0000|d[89a-f][0-9a-f]{2})', '\\ufffd', 'gi')::json`,
);

/** The `text` and `fileName` of swipe `s`. Only a swipe with a file use has its `layout` read. */
const SOURCE_COLUMNS = sql`
  left(s.text, ${TITLE_SOURCE_LENGTH}) AS text,
  (SELECT (SELECT part ->> 'name' FROM json_array_elements(${SANITIZED_LAYOUT}) part WHERE part ->> 'type' = 'file' LIMIT 1)
    FROM file_uses WHERE swipe_id = s.id LIMIT 1) AS file_name`;

function toTitle({ text, fileName }: Omit<TitleSource, 'role'>): string {
  return truncateToTitle(text) || truncateToTitle(fileName ?? '');
}

/** The title of the first user message in `sources` that yields one, or else of the first such reply. */
export function deriveTitle(sources: TitleSource[]): string | null {
  for (const role of ['USER', 'ASSISTANT']) {
    const source = sources.find((candidate) => candidate.role === role && toTitle(candidate));
    if (source) return toTitle(source);
  }
  return null;
}

/** Derives the title from the start of the active path. The caller emits `CONVERSATION_UPDATED`. */
export async function resetTitle(conversationTx: ConversationTransaction): Promise<void> {
  const { id: conversationId, leafId } = conversationTx.conversation;
  const sources = await conversationTx.tx.query<TitleSource>(sql`
    SELECT m.role, ${SOURCE_COLUMNS}
    FROM (${selectIdsAfter({ conversationId, leafId }, 0, MAX_CANDIDATE_COUNT)}) keys (id)
      ${joinById('messages', 'm', 'keys.id')} ${JOIN_SELECTED_SWIPE}
    WHERE NOT m.hidden ORDER BY m.position`);
  conversationTx.update({ title: deriveTitle(sources) });
}

/**
 * Returns true if the title is not custom and equals that of a swipe `s` that matches `condition`.
 * Comparing text, not a stored id, also covers titles that were forked or imported.
 */
export async function isTitleDerivedFrom(
  { tx, conversation }: ConversationTransaction,
  condition: Sql,
): Promise<boolean> {
  if (conversation.title === null || conversation.hasCustomTitle) return false;
  const sources = await tx.query<Omit<TitleSource, 'role'>>(
    sql`SELECT ${SOURCE_COLUMNS} FROM swipes s WHERE ${condition}`,
  );
  return sources.some((source) => toTitle(source) === conversation.title);
}

/** Replaces a title whose source was deleted earlier in `conversationTx`. */
export async function replaceDeletedTitle(conversationTx: ConversationTransaction): Promise<void> {
  const previousTitle = conversationTx.conversation.title;
  await resetTitle(conversationTx);
  if (conversationTx.conversation.title !== previousTitle)
    conversationTx.emit({ kind: 'CONVERSATION_UPDATED' });
}
