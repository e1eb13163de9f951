import { empty, raw, sql, type Sql } from '../db/sql.ts';
import type { Role } from '../domain/records.ts';
import type { StoredFile } from '../domain/stored-file.ts';
import type { FileServices } from '../files/files.ts';
import { IS_LIVE, joinById, MESSAGE_BYTES, SWIPE_BYTES } from '../history/index.ts';
import { MIN_UUID } from '../lib/ids.ts';
import { foldText } from '../lib/text-folding.ts';
import { readDocuments, SWIPE_FILES } from './documents.ts';
import { matchesPhrases, type Phrase } from './query.ts';
import { scoreMatch } from './relevance.ts';
import { createSnippet, type Snippet } from './snippet.ts';

/** The sort key of a message. Results are in descending order. */
export interface SortKey {
  sentAt: Date;
  messageId: string;
}

export interface SwipeMatch extends SortKey {
  swipeId: string;
}

export interface ScoredMatch extends SwipeMatch {
  /** The size of the message, plus that of the matching swipe if it is not the selected one. */
  bytes: number;
  score: number;
  /** Set if the match is in an attached document. */
  document?: { fileName: string; snippet: Snippet };
}

export interface SearchCriteria {
  ownerId: string;
  endUserId?: string | null;
  phrases: Phrase[];
  conversationId?: string | null;
  workspace?: string | null;
  /**
   * Further conditions: on the conversation `c`, and on the swipe `s` with its message `m`. `endUserId` is set if they
   * match only that end user's conversations, and `conversationIds` if they match only those, so that the index can
   * skip the others. `conversationIds` must include the conversations of the project's documents.
   */
  restriction?: {
    conversation: Sql;
    swipe: Sql;
    endUserId?: string | null;
    conversationIds?: string[] | null;
  };
  /** The project whose documents are also searched. */
  projectId?: string | null;
  role?: Role | null;
  since: Date;
  before: SortKey;
}

export function isBefore(key: SortKey, other: SortKey): boolean {
  const differenceMs = key.sentAt.getTime() - other.sentAt.getTime();
  return differenceMs === 0 ? key.messageId < other.messageId : differenceMs < 0;
}

export function compareNewestFirst(a: SortKey, b: SortKey): number {
  return Number(isBefore(a, b)) - Number(isBefore(b, a));
}

/**
 * Returns SQL that is true if the conversation is live, not temporary and within the criteria, or holds a document
 * of the criteria's project. `conversationId` is an SQL expression.
 */
export function buildSearchableCondition(
  { workspace, restriction, projectId }: SearchCriteria,
  conversationId: string,
): Sql {
  return sql`(
    SELECT ${IS_LIVE} AND NOT temporary ${workspace == null ? empty : sql`AND workspace = ${workspace}`}
      ${restriction ? sql`AND ${restriction.conversation}` : empty}
      ${projectId ? sql`OR id = ANY (ARRAY(SELECT conversation_id FROM project_documents WHERE project_id = ${projectId}))` : empty}
    FROM conversations c WHERE id = ${raw(conversationId)})`;
}

export function selectEndUserConversationIds(endUserId: string): Sql {
  return sql`ARRAY(SELECT id FROM conversations WHERE end_user_id = ${endUserId})`;
}

/** Returns SQL that keeps only the end user's conversations, if `criteria` names one. */
export function buildEndUserCondition({ endUserId }: SearchCriteria, conversationId: string): Sql {
  return endUserId
    ? sql`AND ${raw(conversationId)} = ANY (${selectEndUserConversationIds(endUserId)})`
    : empty;
}

/** Collects the newest matching messages. Every candidate is verified here against its stored text. */
export class HitCollector {
  readonly criteria: SearchCriteria;
  matches: ScoredMatch[] = [];
  readonly #services: FileServices;
  readonly #maxHits: number;
  readonly #checkedSwipeIds = new Set<string>();

  constructor(services: FileServices, criteria: SearchCriteria, maxHits: number) {
    this.#services = services;
    this.criteria = criteria;
    this.#maxHits = maxHits;
  }

  get remainingCount(): number {
    return this.#maxHits - this.matches.length;
  }

  /** No message that sorts before this key can be a hit. */
  get lowerBound(): SortKey {
    return this.matches[this.#maxHits - 1] ?? { sentAt: this.criteria.since, messageId: MIN_UUID };
  }

  isInRange(key: SortKey): boolean {
    return isBefore(key, this.criteria.before) && isBefore(this.lowerBound, key);
  }

  /** Adds the matching swipes among `swipeIds`. `text` is the SQL expression for the text of swipe `s`. */
  async checkSwipes(swipeIds: string[], text = raw('s.text')): Promise<void> {
    const uncheckedIds = swipeIds.filter(
      (id) => !this.#checkedSwipeIds.has(id) && this.#checkedSwipeIds.add(id),
    );
    if (uncheckedIds.length === 0) return;
    const { role, conversationId, before, restriction } = this.criteria;
    const rows = await this.#services.db.query<
      SwipeMatch & { text: string; files: StoredFile[] | null; bytes: number }
    >(sql`
      SELECT s.id AS swipe_id, s.message_id, m.created_at AS sent_at, ${text} AS text, ${SWIPE_FILES} AS files,
        ${MESSAGE_BYTES} + coalesce(CASE WHEN s.id <> m.selected_swipe_id THEN (
          SELECT ${SWIPE_BYTES} FROM swipes s WHERE id = m.selected_swipe_id) END, 0) AS bytes
      FROM unnest(${uncheckedIds}::uuid[]) keys (id) ${joinById('swipes', 's', 'keys.id')}
      ${joinById('messages', 'm', 's.message_id')}
      WHERE m.created_at BETWEEN ${this.lowerBound.sentAt} AND ${before.sentAt} ${role ? sql`AND m.role = ${role}` : empty}
        AND ${conversationId ? sql`s.conversation_id = ${conversationId} AND` : empty} ${buildSearchableCondition(this.criteria, 's.conversation_id')}
        ${restriction ? sql`AND ${restriction.swipe}` : empty} ${buildEndUserCondition(this.criteria, 's.conversation_id')}`);
    const hitsByMessageId = new Map(this.matches.map((hit) => [hit.messageId, hit]));
    for (const { text: swipeText, files, ...row } of rows.filter((key) => this.isInRange(key))) {
      const match = await this.#matchContent(swipeText, files);
      if (match && match.score > (hitsByMessageId.get(row.messageId)?.score ?? -1))
        hitsByMessageId.set(row.messageId, { ...row, ...match });
    }
    this.matches = [...hitsByMessageId.values()].sort(compareNewestFirst).slice(0, this.#maxHits);
  }

  /** Matches the swipe's own `text` or, failing that, each of its documents. */
  async #matchContent(
    text: string,
    files: StoredFile[] | null,
  ): Promise<Pick<ScoredMatch, 'score' | 'document'> | undefined> {
    const { phrases } = this.criteria;
    const foldedText = foldText(text);
    if (matchesPhrases(foldedText, phrases)) return { score: scoreMatch(foldedText, phrases) };
    if (!files) return undefined;
    for await (const { file, text: documentText } of readDocuments(this.#services, files)) {
      const foldedDocument = foldText(documentText);
      if (!matchesPhrases(foldedDocument, phrases)) continue;
      const document = { fileName: file.name, snippet: createSnippet(documentText, phrases) };
      return { score: scoreMatch(foldedDocument, phrases), document };
    }
    return undefined;
  }
}
