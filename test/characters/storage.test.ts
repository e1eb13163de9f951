import { afterAll, expect, test } from 'vitest';
import { readCardFile } from '../../api/characters/card-file.ts';
import { addCharacter, deleteCharacter, purgeDeletedCharacters } from '../../api/characters/characters.ts';
import { findCharacter } from '../../api/characters/queries.ts';
import { startWithCharacter } from '../../api/characters/start.ts';
import { sql } from '../../api/db/sql.ts';
import { FileService } from '../../api/files/files.ts';
import { createId } from '../../api/lib/ids.ts';
import { createTempDirectory, databaseKinds, openTestDatabase } from '../support/databases.ts';
import { createJsonFile, MIRA, createCardPng } from './cards.ts';

const db = await openTestDatabase(databaseKinds.at(-1));
afterAll(() => db.close());

async function createUser() {
  const userId = createId('User');
  await db.query(sql`INSERT INTO users (id, name, email) VALUES (${userId}, 'Ash', ${userId})`);
  return { userId, scopes: [], quotas: {} };
}

test('cleanup retains a deleted character and its avatar until its last conversation is deleted', async () => {
  const [viewer, files] = [await createUser(), new FileService(db, createTempDirectory())];
  const { id, avatarId } = await addCharacter(
    { db, files },
    viewer,
    readCardFile(createCardPng({ chara: MIRA })),
  );
  const conversation = await startWithCharacter(db, viewer, { characterId: id });
  await deleteCharacter({ db, files }, viewer, id);
  async function runCleanupAfterRetention() {
    await db.query(sql`UPDATE files SET keep_until = now() - interval '2 days'`);
    await db.query(sql`UPDATE characters SET updated_at = now() - interval '2 days'`);
    await purgeDeletedCharacters(db);
    await files.removeUnusedFiles();
    return [(await findCharacter(db, viewer, id))?.id, (await files.find(viewer.userId, avatarId!))?.id];
  }
  expect(await runCleanupAfterRetention()).toEqual([id, avatarId]);
  await db.query(sql`DELETE FROM conversations WHERE id = ${conversation.id}`);
  expect(await runCleanupAfterRetention()).toEqual([undefined, undefined]);
});

test('cards count towards the storage quota', async () => {
  const [viewer, file] = [await createUser(), createJsonFile(MIRA)];
  const addCard = () =>
    addCharacter(
      { db, files: new FileService(db, createTempDirectory(), file.length + 100) },
      viewer,
      readCardFile(file),
    );
  await addCard();
  await expect(addCard()).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});
