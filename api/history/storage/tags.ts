import type { Database, Transaction } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import type { Conversation } from '../../domain/records.ts';
import type { Viewer } from '../../lib/viewer.ts';
import { IS_LIVE } from './rows.ts';

export function insertTagUses(tx: Transaction, { id, ownerId, tags }: Conversation): void {
  if (tags.length === 0) return;
  tx.write(sql`
    INSERT INTO tag_uses (owner_id, digest, conversation_id, tag)
    SELECT ${ownerId}, left(encode(sha256(convert_to(tag, 'UTF8')), 'hex'), 32), ${id}, tag
    FROM unnest(${tags}::text[]) tag ON CONFLICT DO NOTHING`);
}

export function replaceTagUses(tx: Transaction, conversation: Conversation): void {
  tx.write(sql`DELETE FROM tag_uses WHERE conversation_id = ${conversation.id}`);
  insertTagUses(tx, conversation);
}

/**
 * Lists the distinct tags of live, non-temporary conversations with a skip scan: one index lookup for each
 * tag.
 */
export async function listTags(db: Database, { userId }: Viewer): Promise<string[]> {
  const rows = await db.query<{ tag: string }>(sql`
    WITH RECURSIVE found (digest, tag) AS (
      SELECT ''::text, NULL::text
      UNION ALL
      SELECT next.digest, next.tag FROM found, LATERAL (
        SELECT digest, tag FROM tag_uses used
        WHERE owner_id = ${userId} AND digest > found.digest
          AND (SELECT ${IS_LIVE} AND NOT temporary FROM conversations c WHERE id = used.conversation_id)
        ORDER BY digest LIMIT 1) next)
    SELECT tag FROM found WHERE tag IS NOT NULL ORDER BY tag`);
  return rows.map(({ tag }) => tag);
}
