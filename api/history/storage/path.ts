// Queries for the messages of one path. They scan one range of the path index for each segment on the path.
import type { Queryable } from '../../db/database.ts';
import { sql, type Sql } from '../../db/sql.ts';
import type { Message } from '../../domain/records.ts';
import { selectLeafId, selectSegmentsAfter, selectSegmentsBefore, type Path } from './ancestors.ts';
import { selectMessages, toMessage, type MessageRow } from './rows.ts';

/**
 * Selects the `messages` rows of the last `limit` messages before `position`. The lateral join keeps the order of
 * the segments, and reads no further segment once it has `limit` rows.
 */
export function selectMessagesBefore(path: Path, position: number, limit: number): Sql {
  return sql`
    SELECT found.* FROM (${selectSegmentsBefore(path, position)}) link, LATERAL (
      SELECT * FROM messages
      WHERE conversation_id = ${path.conversationId} AND segment_id = link.segment_id
        AND position <= least(link.through, ${position - 1}::int)
      ORDER BY position DESC LIMIT ${limit}) found
    LIMIT ${limit}`;
}

/** Selects the `messages` rows of the first `limit` messages after `position`. */
export function selectMessagesAfter(path: Path, position: number, limit: number): Sql {
  return sql`
    SELECT found.* FROM (${selectSegmentsAfter(path, position, limit)} ORDER BY through OFFSET 0) link, LATERAL (
      SELECT * FROM messages
      WHERE conversation_id = ${path.conversationId} AND segment_id = link.segment_id
        AND position > ${position} AND position <= link.through
      ORDER BY position LIMIT ${limit}) found
    ORDER BY link.through, found.position LIMIT ${limit}`;
}

export function selectIdsBefore(path: Path, position: number, limit: number): Sql {
  return sql`SELECT id FROM (${selectMessagesBefore(path, position, limit)}) page`;
}

export function selectIdsAfter(path: Path, position: number, limit: number): Sql {
  return sql`SELECT id FROM (${selectMessagesAfter(path, position, limit)}) page`;
}

/** Selects a row if `path` has a message at `position` or later. */
export function selectAnyMessageFrom(path: Path, position: number): Sql {
  return sql`
    SELECT FROM messages
    WHERE conversation_id = ${path.conversationId} AND segment_id = ${selectLeafId(path)} AND position >= ${position}
    ORDER BY position LIMIT 1`;
}

/**
 * Selects the pinned messages of all branches. Only `messages_pinned_idx` provides this order, so every
 * plan uses it.
 */
export function selectPinnedMessages(conversationId: string): Sql {
  return sql`SELECT * FROM messages WHERE conversation_id = ${conversationId} AND pinned ORDER BY position OFFSET 0`;
}

/** Reads the messages whose ids `keys` selects, oldest first. */
export async function readMessages(db: Queryable, keys: Sql): Promise<Message[]> {
  const rows = await db.query<MessageRow>(selectMessages(keys));
  return rows.map(toMessage).sort((a, b) => a.position - b.position);
}
