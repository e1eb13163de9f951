import { afterAll, expect, test } from 'vitest';
import { createCharacter, updateCharacter } from '../../api/characters/characters.ts';
import { listCharacters } from '../../api/characters/queries.ts';
import { FileService } from '../../api/files/files.ts';
import { createId } from '../../api/lib/ids.ts';
import { createTempDirectory, databaseKinds, openTestDatabase } from '../support/databases.ts';

const db = await openTestDatabase(databaseKinds.at(-1));
afterAll(() => db.close());
const services = { db, files: new FileService(db, createTempDirectory()) };
const owner = { userId: createId('User') };
await db.prisma.user.create({ data: { id: owner.userId, name: 'Owner', email: 'owner@example.com' } });

test('a search treats LIKE wildcards and backslashes as literal text', async () => {
  const names = ['100%', 'snake_case', 'back\\slash'];
  for (const name of [...names, 'plain']) await createCharacter(services, owner, { name });
  for (const [index, search] of ['%', '_', '\\'].entries()) {
    const { items } = await listCharacters(db, owner, { search });
    expect(items.map(({ name }) => name)).toEqual([names[index]]);
  }
});

test('only one of several concurrent updates of a revision succeeds', async () => {
  const { id: characterId, revision } = await createCharacter(services, owner, { name: 'Original' });
  const results = await Promise.allSettled(
    ['A', 'B', 'C'].map((name) => updateCharacter(services, owner, { characterId, revision, name })),
  );
  const outcomes: string[] = results.map((result) =>
    result.status === 'rejected' ? result.reason.code : 'UPDATED',
  );
  expect(outcomes.sort()).toEqual(['CONFLICT', 'CONFLICT', 'UPDATED']);
});
