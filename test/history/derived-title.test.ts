import { afterAll, expect, test } from 'vitest';
import { sql } from '../../api/db/sql.ts';
import { FileService } from '../../api/files/files.ts';
import { createConversation, updateConversation } from '../../api/history/index.ts';
import { addUser, appendDrafts } from '../context/support.ts';
import { createTempDirectory, openTestDatabase } from '../support/databases.ts';

const db = await openTestDatabase();
afterAll(() => db.close());

test('a title is derived from a file name in a layout with keys that PostgreSQL cannot decode', async () => {
  const viewer = await addUser(db);
  const name = String.raw`a\u0000.png`;
  const file = await new FileService(db, createTempDirectory()).save(viewer.userId, {
    name,
    bytes: [Buffer.from('pixels')],
  });
  const filePart = { type: 'file' as const, fileId: file.id, name, mediaType: 'image/png' };
  const { id } = await createConversation(db, viewer, { title: 'Custom' });
  await appendDrafts(db, viewer, id, [{ role: 'ASSISTANT', swipe: { parts: [filePart] } }]);
  // Version 0.1.0 stored these keys unchanged.
  const input = { '\0\0': 1, 'b\ud800': 2, '\\\0': 3 };
  const layout = JSON.stringify([{ type: 'tool', callId: 'call', name: 'search', input }, filePart]);
  await db.query(sql`UPDATE swipes SET layout = ${layout} WHERE conversation_id = ${id}`);
  expect(await updateConversation(db, viewer, id, { title: null })).toMatchObject({ title: name });
});
