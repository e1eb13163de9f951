// The tables and rows that a backup excludes, and the columns that a restore re-encrypts.
import { IS_FILE_UNUSED } from '../files/files.ts';
import { TAGS as ID_TAGS } from '../lib/ids.ts';
import { quoteIdentifier, type Column, type Table } from './catalog.ts';

export const SKIPPED_TABLES = new Set([
  // The manifest lists the migrations.
  '_prisma_migrations',
  // File content is saved in file frames, because the two database kinds store it differently.
  'file_chunks',
  // A restore invalidates every event cursor.
  'events',
  // A restore must not revive a session that was ended after the backup.
  'sessions',
  'verifications',
  // Rate limit counters cover only the last few minutes.
  'rate_limit_counters',
  // A backup would keep deleted text beyond its expiry.
  'deletions',
  'deleted_runs',
  'deleted_records',
  'deleted_file_uses',
  // The indexes have the terms of temporary and deleted text. A restore rebuilds them.
  'search_backlog',
  'search_block_members',
  'search_blocks',
  'search_directories',
  'search_directory_pages',
  'title_terms',
  // Totals include rows that a backup excludes. A restore recomputes them.
  'conversation_usage',
  'daily_usage',
  'storage_changes',
  'storage_totals',
  // Vectors are derived from the swipes. Recall queues their conversations for indexing again.
  'embedding_jobs',
  'passage_signatures',
  'passage_vectors',
]);

/** Encrypted under APP_SECRET. A backup holds the ciphertext, and a restore re-encrypts it. */
export function isEncryptedColumn({ name }: Column): boolean {
  return name.startsWith('encrypted_');
}

/** Matches temporary conversations, and those that are partly purged or partly forked. */
const IS_EXCLUDED_CONVERSATION = `(conversations.temporary OR conversations.state IN ('PURGING', 'FORKING'))`;

/** Also true if the conversation was purged: rows without a foreign key can outlive it. */
function buildExcludedConversationCondition(id: string): string {
  return `NOT EXISTS (SELECT FROM conversations WHERE conversations.id = ${id} AND NOT ${IS_EXCLUDED_CONVERSATION})`;
}

/** A deleted character is stored only for its conversations. */
const IS_EXCLUDED_CHARACTER = `(characters.deleted AND NOT EXISTS (
  SELECT FROM conversations WHERE conversations.character_id = characters.id AND NOT ${IS_EXCLUDED_CONVERSATION}))`;

const FIRST_RESULT_ID = '(idempotency_keys.result ->> 0)::uuid';

const EXCLUSION_CONDITIONS: Record<string, string> = {
  conversations: IS_EXCLUDED_CONVERSATION,
  characters: IS_EXCLUDED_CHARACTER,
  files: `files.size IS NULL OR (${IS_FILE_UNUSED.text}) OR coalesce((
    SELECT bool_and(is_excluded) FROM (
      SELECT ${buildExcludedConversationCondition('file_uses.conversation_id')} FROM file_uses WHERE file_uses.file_id = files.id
      UNION ALL
      SELECT ${IS_EXCLUDED_CHARACTER} FROM characters WHERE characters.avatar_id = files.id
    ) uses (is_excluded)), false)`,
  // These were revoked, or their conversation was purged.
  shares: 'shares.conversation_id IS NULL',
  // A fingerprint is a hash of the message's text, so a guess could be tested against it.
  idempotency_keys: `CASE right(idempotency_keys.result ->> 0, 2)
    WHEN '${ID_TAGS.Conversation}' THEN ${buildExcludedConversationCondition(FIRST_RESULT_ID)}
    WHEN '${ID_TAGS.Message}' THEN ${buildExcludedConversationCondition(
      `(SELECT conversation_id FROM messages WHERE messages.id = ${FIRST_RESULT_ID})`,
    )}
    ELSE false END`,
  // These were queued before the conversation became temporary.
  webhook_deliveries: `EXISTS (
    SELECT FROM conversations
    WHERE conversations.id = (webhook_deliveries.event ->> 'conversationId')::uuid AND conversations.temporary)`,
};

export function isConversationScoped({ name, columns }: Table): boolean {
  return name === 'conversations' || columns.some((column) => column.name === 'conversation_id');
}

/**
 * Returns SQL that matches the excluded rows of `table`, by its own rule or a parent's, or undefined if none
 * is.
 */
export function buildExclusionCondition(table: Table, tables: Table[]): string | undefined {
  const childName = quoteIdentifier(table.name);
  const conditions = [EXCLUSION_CONDITIONS[table.name]];
  const hasConversationId = table.name !== 'conversations' && isConversationScoped(table);
  if (hasConversationId) {
    const id = `${childName}.conversation_id`;
    conditions.push(`${id} IS NOT NULL AND ${buildExcludedConversationCondition(id)}`);
  }
  for (const reference of table.references) {
    const parent = tables.find(({ name }) => name === reference.table)!;
    const parentCondition =
      hasConversationId && isConversationScoped(parent) ? undefined : buildExclusionCondition(parent, tables);
    if (!parentCondition) continue;
    const parentName = quoteIdentifier(parent.name);
    const joinConditions = reference.columns.map(
      ([childColumn, parentColumn]) =>
        `${parentName}.${quoteIdentifier(parentColumn)} = ${childName}.${quoteIdentifier(childColumn)}`,
    );
    conditions.push(
      `EXISTS (SELECT FROM ${parentName} WHERE ${joinConditions.join(' AND ')} AND (${parentCondition}))`,
    );
  }
  return conditions.filter(Boolean).join(' OR ') || undefined;
}
