import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { applyMigrations } from '../../api/db/migrate.ts';
import { readMigrations } from '../../api/db/migration-files.ts';
import { createId } from '../../api/lib/ids.ts';
import { createPostgresDatabase, hasPostgres, silentLogger } from '../support/databases.ts';

test.runIf(hasPostgres)("the migration keeps a swipe's file uses and drops those with no swipe", async () => {
  const client = new pg.Client(await createPostgresDatabase());
  await client.connect();
  onTestFinished(() => client.end());
  await applyMigrations(client, silentLogger, readMigrations().slice(0, 1));

  const [userId, conversationId, messageId] = [
    createId('User'),
    createId('Conversation'),
    createId('Message'),
  ];
  const [swipeId, attachedId, orphanId] = [createId('Swipe'), createId('File'), createId('File')];
  const fileParts = [attachedId, attachedId, 'missing'].map((fileId) => ({ type: 'file', fileId }));
  // Version 0.1.0 stored these keys unchanged, and PostgreSQL's JSON operators reject them.
  const input = { 'a\0': 1, 'b\ud800': 2, '\\u0000': 3 };
  const toolPart = { type: 'tool', callId: 'call', name: 'search', input };
  const layout = JSON.stringify([toolPart, ...fileParts, { type: 'text', length: 0 }]);
  await client.query(`
    INSERT INTO users (id, name, email) VALUES ('${userId}', 'Owner', 'owner@example.com');
    INSERT INTO conversations (id, owner_id) VALUES ('${conversationId}', '${userId}');
    INSERT INTO segments (conversation_id, id) VALUES ('${conversationId}', 0);
    INSERT INTO messages (id, conversation_id, segment_id, position, role, selected_swipe_id)
    VALUES ('${messageId}', '${conversationId}', 0, 1, 'USER', '${swipeId}');
    INSERT INTO swipes (id, conversation_id, message_id, number, index, status, text, layout, bytes)
    VALUES ('${swipeId}', '${conversationId}', '${messageId}', 0, 0, 'COMPLETE', '', '${layout}', 0),
      ('${createId('Swipe')}', '${conversationId}', '${messageId}', 1, 1, 'COMPLETE', 'Plain', NULL, 5);
    INSERT INTO files (id, owner_id, name, media_type, size, keep_until)
    SELECT unnest('{${attachedId},${orphanId}}'::uuid[]), '${userId}', 'a.txt', 'text/plain', 1, now();
    INSERT INTO file_uses (file_id, conversation_id) SELECT id, '${conversationId}' FROM files`);

  await applyMigrations(client, silentLogger);
  expect((await client.query('SELECT * FROM file_uses')).rows).toEqual([
    { file_id: attachedId, swipe_id: swipeId, conversation_id: conversationId },
  ]);
});
