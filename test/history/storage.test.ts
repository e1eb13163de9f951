import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Database } from '../../api/db/database.ts';
import { sql } from '../../api/db/sql.ts';
import type { Part } from '../../api/domain/parts.ts';
import { packParts, unpackParts } from '../../api/domain/swipe-content.ts';
import { getCurrentEventCursor, subscribeToEvents } from '../../api/events/feed.ts';
import { expireEvents } from '../../api/events/log.ts';
import { createConversation } from '../../api/history/conversations/conversations.ts';
import {
  deleteConversation,
  expireTemporaryConversation,
  purgeConversation,
  purgeConversationBatch,
} from '../../api/history/conversations/trash.ts';
import { appendMessages } from '../../api/history/messages/append.ts';
import { findConversation } from '../../api/history/storage/lookups.ts';
import { expireIdempotencyKeys } from '../../api/idempotency/idempotency.ts';
import { createId } from '../../api/lib/ids.ts';
import type { Viewer } from '../../api/lib/viewer.ts';
import { databaseKinds, openTestDatabase } from '../support/databases.ts';

const HOUR = 3_600_000;

test('unpackParts inverts packParts', async () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1 });
  const part = fc.oneof(
    fc.record(
      { type: fc.constantFrom('text', 'reasoning'), text, metadata: fc.record({ note: text }) },
      { requiredKeys: ['type', 'text'] },
    ),
    fc.record({ type: fc.constant('tool'), callId: text, name: text, input: fc.array(text) }),
  );
  await fc.assert(
    fc.property(fc.array(part), (parts) => {
      const { text, layout } = packParts(parts as Part[]);
      expect(unpackParts(text, JSON.parse(layout ?? 'null'))).toEqual(parts);
    }),
    { seed: 1 },
  );
});

describe.each(databaseKinds)('the %s database', (kind) => {
  let db: Database;
  const viewer: Viewer = { userId: createId('User'), scopes: [], quotas: {} };
  beforeAll(async () => {
    db = await openTestDatabase(kind);
    await db.query(
      sql`INSERT INTO users (id, name, email) VALUES (${viewer.userId}, 'Owner', 'owner@example.com')`,
    );
  });
  afterAll(() => db.close());

  async function createConversationWithTexts(texts: string[], settings = {}, idempotencyKey?: string) {
    const { id } = await createConversation(db, viewer, settings);
    const messages = texts.map((text) => ({ role: 'USER' as const, text }));
    await appendMessages(db, viewer, { conversationId: id, messages, idempotencyKey });
    return id;
  }

  async function countRows(id: string) {
    const [row] = await db.query<{ count: number }>(sql`
      SELECT (SELECT count(*) FROM conversations WHERE id = ${id}) + (SELECT count(*) FROM segments WHERE conversation_id = ${id})
        + (SELECT count(*) FROM messages WHERE conversation_id = ${id}) + (SELECT count(*) FROM swipes WHERE conversation_id = ${id}) AS count`);
    return row!.count;
  }

  test('stores long text compressed', async () => {
    const text = Array.from(
      { length: 2000 },
      (_, index) => `Line ${index} of a long answer about lighthouses.`,
    ).join('\n');
    const id = await createConversationWithTexts([text]);
    const [row] = await db.query<{ stored: number; bytes: number }>(
      sql`SELECT pg_column_size(text) AS stored, bytes FROM swipes WHERE conversation_id = ${id}`,
    );
    expect(row!.bytes).toBe(text.length);
    expect(row!.stored).toBeLessThan(text.length / 3);
  });

  test('purges in batches, and only conversations that are marked for purge', async () => {
    const [purged, deleted] = [
      await createConversationWithTexts(Array(350).fill('x')),
      await createConversationWithTexts(['x']),
    ];
    for (const id of [purged, deleted]) await deleteConversation(db, viewer, id);
    await purgeConversation(db, viewer, purged);
    await purgeConversationBatch(db);
    expect(await countRows(purged)).toBeGreaterThan(300);
    while (await purgeConversationBatch(db));
    expect([await countRows(purged), await countRows(deleted)]).toEqual([0, 4]);
  });

  test('purges a temporary conversation once it has been idle, and no other', async () => {
    const idleConversation = await createConversationWithTexts(['x'], { temporary: true });
    const [recent, ordinary] = [
      await createConversationWithTexts(['x'], { temporary: true }),
      await createConversationWithTexts(['x']),
    ];
    await db.query(
      sql`UPDATE conversations SET updated_at = now() - interval '2 hours' WHERE id IN (${idleConversation}, ${ordinary})`,
    );
    while (await expireTemporaryConversation(db, HOUR));
    expect(await findConversation(db, viewer, idleConversation)).toBeNull();
    while (await purgeConversationBatch(db));
    expect(await Promise.all([idleConversation, recent, ordinary].map(countRows))).toEqual([0, 4, 4]);
  });

  test('expires old events, and rejects cursors that precede them', async () => {
    const oldCursor = await getCurrentEventCursor(db, viewer);
    const laggingFeed = await subscribeToEvents(db, viewer, { after: oldCursor });
    await createConversationWithTexts([]);
    const validCursor = await getCurrentEventCursor(db, viewer);
    await db.query(sql`UPDATE events SET created_at = now() - interval '2 hours'`);
    const id = await createConversationWithTexts([]);
    while (await expireEvents(db, HOUR));

    await expect(subscribeToEvents(db, viewer, { after: oldCursor })).rejects.toMatchObject({
      code: 'CURSOR_EXPIRED',
    });
    await expect(laggingFeed.next()).rejects.toMatchObject({ code: 'CURSOR_EXPIRED' });
    const feed = await subscribeToEvents(db, viewer, { after: validCursor });
    expect((await feed.next()).value).toMatchObject({ kind: 'CONVERSATION_CREATED', conversationId: id });
    await feed.return!();
    expect(await db.query(sql`SELECT 1 FROM events`)).toHaveLength(1);
  });

  test('deletes expired idempotency keys', async () => {
    for (const key of ['old', 'new']) await createConversationWithTexts(['x'], {}, key);
    await db.query(sql`UPDATE idempotency_keys SET created_at = now() - interval '8 days' WHERE key = 'old'`);
    await expireIdempotencyKeys(db);
    expect(await db.query(sql`SELECT key FROM idempotency_keys`)).toEqual([{ key: 'new' }]);
  });
});
