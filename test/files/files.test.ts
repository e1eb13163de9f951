import { randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Database } from '../../api/db/database.ts';
import { sql } from '../../api/db/sql.ts';
import { FileService } from '../../api/files/files.ts';
import { buildConversation, startConversation } from '../../api/history/conversations/conversations.ts';
import { addMessages } from '../../api/history/messages/messages.ts';
import { lockOwnedFiles } from '../../api/history/storage/file-uses.ts';
import { createId } from '../../api/lib/ids.ts';
import { LIMITS } from '../../api/lib/limits.ts';
import { createTempDirectory, databaseKinds, openTestDatabase } from '../support/databases.ts';

describe.each(databaseKinds)('files on %s', (kind) => {
  const owner = createId('User');
  let db: Database;
  let files: FileService;
  const saveFile = (name = 'note.txt', content = Buffer.from('hello')) =>
    files.save(owner, { name, bytes: [content] });
  const createConversationWithFile = (fileId: string) =>
    startConversation(db, { userId: owner, quotas: {} }, buildConversation({ userId: owner }, {}), (edit) => {
      const part = { type: 'file', fileId, name: 'note.txt', mediaType: 'text/plain' } as const;
      addMessages(edit, [{ role: 'USER', swipe: { parts: [part] } }]);
      return edit.conversation.id;
    });

  beforeAll(async () => {
    db = await openTestDatabase(kind);
    files = new FileService(db, createTempDirectory());
    await db.prisma.user.create({ data: { id: owner, name: 'Owner', email: 'owner@example.com' } });
  });
  afterAll(() => db.close());

  test('reads any byte range, across chunk boundaries', async () => {
    const content = randomBytes(2 ** 21 + 5);
    const file = await files.save(owner, {
      name: 'a.bin',
      bytes: [content.subarray(0, 7), content.subarray(7)],
    });
    const ranges = [
      [0, content.length],
      [2 ** 20 - 1, 2 ** 20 + 1],
      [2 ** 21, 2 ** 22],
      [9, 9],
    ];
    for (const [start, end] of ranges) {
      expect((await buffer(files.read(file, start, end))).equals(content.subarray(start, end))).toBe(true);
    }
    expect(await buffer(files.read(await saveFile('empty', Buffer.alloc(0))))).toHaveLength(0);
  });

  test('the media type is derived from the name, and source code is text', async () => {
    expect((await saveFile('Photo.PNG', randomBytes(9))).mediaType).toBe('image/png');
    expect((await saveFile('main.ts')).mediaType).toBe('text/plain');
    expect((await saveFile('Makefile')).mediaType).toBe('text/plain');
    expect((await saveFile('archive.zip')).mediaType).toBe('application/zip');
  });

  test('another user cannot read or attach a file', async () => {
    const { id } = await saveFile();
    const otherUserId = createId('User');
    expect(await files.find(otherUserId, id)).toBeUndefined();
    await expect(db.transaction((tx) => lockOwnedFiles(tx, otherUserId, [id]))).rejects.toThrow(
      /No file .*was found/,
    );
  });

  test('an oversized or interrupted upload leaves no row', async () => {
    await expect(files.save(owner, { name: 'lost', size: LIMITS.fileBytes + 1, bytes: [] })).rejects.toThrow(
      'the limit is',
    );
    function* generateFailingUpload() {
      yield randomBytes(2 ** 20);
      throw new Error('Upload interrupted');
    }
    await expect(files.save(owner, { name: 'lost', bytes: generateFailingUpload() })).rejects.toThrow(
      'Upload interrupted',
    );
    expect(await db.prisma.file.count({ where: { name: 'lost' } })).toBe(0);
  });

  test("cleanup removes a file only after its retention period and its last conversation's deletion", async () => {
    const [unused, used] = [await saveFile(), await saveFile()];
    const originalConversation = await createConversationWithFile(used.id);
    const fork = await createConversationWithFile(used.id);
    await db.query(sql`UPDATE files SET keep_until = now() - interval '1 hour'`);
    const recentFile = await saveFile();
    await db.prisma.conversation.delete({ where: { id: originalConversation } });
    await files.removeUnusedFiles();
    await files.release(used.id);
    expect((await db.prisma.file.findMany({ orderBy: { id: 'asc' } })).map(({ id }) => id)).toEqual([
      used.id,
      recentFile.id,
    ]);
    await expect(buffer(files.read(unused))).rejects.toThrow();

    await db.prisma.conversation.delete({ where: { id: fork } });
    await files.removeUnusedFiles();
    expect(await files.find(owner, used.id)).toBeUndefined();
  });
});
