import type { Database } from '../../api/db/database.ts';
import { sql } from '../../api/db/sql.ts';
import type { Conversation, Message } from '../../api/domain/records.ts';
import { createConversation } from '../../api/history/conversations/conversations.ts';
import { updateMessage } from '../../api/history/messages/messages.ts';
import { getConversation } from '../../api/history/storage/lookups.ts';
import type { Viewer } from '../../api/lib/viewer.ts';
import { appendDrafts, addUser, branchWithDrafts, buildTextDraft } from '../context/support.ts';

export interface Fixture {
  viewer: Viewer;
  conversation: Conversation;
  /** The active path. */
  path: Message[];
}

const SEGMENT_COUNT = 4;

/**
 * A user with `size` conversations, one of which has `size` messages in several segments, with pins,
 * abandoned branches, long hidden runs and, over its first half, many checkpoints.
 */
export async function buildFixture(db: Database, size: number, bytes: number): Promise<Fixture> {
  const viewer = await addUser(db);
  const { id } = await createConversation(db, viewer, {});
  const createDrafts = (count: number) =>
    Array.from({ length: count }, (_, index) =>
      buildTextDraft(`${index} `.padEnd(bytes, 'some words '), index),
    );
  const path: Message[] = [];
  for (let segment = 0; segment < SEGMENT_COUNT; segment++) {
    const [abandoned] = await appendDrafts(db, viewer, id, createDrafts(10));
    path.push(...(await branchWithDrafts(db, viewer, abandoned!.id, createDrafts(size / SEGMENT_COUNT))));
    await updateMessage(db, viewer, path.at(-3)!.id, { pinned: true });
  }
  const hiddenMessages = [...path.slice(5, size / 8), ...path.slice(-size / 8, -5)].map(
    (message) => message.id,
  );
  await db.query(sql`UPDATE messages SET hidden = true WHERE id = ANY (${hiddenMessages}::uuid[])`);
  await db.query(sql`
    INSERT INTO checkpoints (id, conversation_id, segment_id, position, summary, model, kept_ids)
    SELECT gen_random_uuid(), conversation_id, segment_id, position, 'A summary.', 'model', ARRAY[${path[0]!.id}::uuid]
    FROM messages WHERE conversation_id = ${id} AND position % 10 = 0 AND position < ${path[size / 2]!.position}`);
  await db.query(sql`
    INSERT INTO conversations (id, owner_id, title, updated_at, archived, pinned, workspace, tags)
    SELECT gen_random_uuid(), ${viewer.userId}, 'Chat ' || n, now() - n * interval '1 minute', n % 7 = 0, n % 500 = 1,
      CASE WHEN n % 3 = 0 THEN '/project/' || n % 200 END, CASE WHEN n > ${size} - 10 THEN '{rare}' ELSE '{}' END::text[]
    FROM generate_series(1, ${size}::int) n`);
  return { viewer, conversation: await getConversation(db, viewer, id), path };
}
