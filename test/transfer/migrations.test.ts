import { afterAll, expect, test } from 'vitest';
import { readMigrations } from '../../api/db/migration-files.ts';
import { raw } from '../../api/db/sql.ts';
import { createChatGptChat, createChatGptNode, toJsonl } from './fixtures.ts';
import { openImportHarness } from './import-harness.ts';

const harness = await openImportHarness('embedded');
afterAll(() => harness.db.close());

test('the migration links each existing problem to the conversation whose title it quotes', async () => {
  const missingImage = { content_type: 'image_asset_pointer', asset_pointer: 'sediment://file_01' };
  const chats = ['first', '“second”'.padEnd(100, 'x')].map((id) =>
    createChatGptChat(id, 'a', [
      createChatGptNode('a', null, 'user', { content_type: 'multimodal_text', parts: [id, missingImage] }),
    ]),
  );
  const { ids } = await (await harness.createUser()).import(toJsonl([...chats, { unknown: true }]));
  const { importProblem } = harness.db.prisma;
  await importProblem.updateMany({ data: { conversationId: null } });
  const { script } = readMigrations().find(({ name }) => name.endsWith('import_problem_conversations'))!;
  await harness.db.query(raw(script.slice(script.indexOf('WITH titles'), script.lastIndexOf(';'))));
  const problems = await importProblem.findMany({ orderBy: { number: 'asc' } });
  expect(problems.map(({ conversationId }) => conversationId)).toEqual([ids[0], ids[1], null]);
});

test('the migration records the same prompts as an import, for captures to look up', async () => {
  const nodes = ['user', 'assistant', 'user'].map((role, index) =>
    createChatGptNode(`n${index}`, index ? `n${index - 1}` : null, role, {
      content_type: 'text',
      parts: [role],
    }),
  );
  const user = await harness.createUser();
  const [conversationId] = (await user.import(toJsonl([createChatGptChat('chat', 'n2', nodes)]))).ids;
  const { importedPrompt } = harness.db.prisma;
  const readPrompts = () =>
    importedPrompt.findMany({ where: { conversationId }, orderBy: { sourceId: 'asc' } });
  const path = await user.readPath(conversationId!);
  const expected = [0, 2].map((index) => ({
    conversationId,
    sourceId: `n${index}`,
    messageId: path[index]!.id,
  }));
  expect(await readPrompts()).toEqual(expected);
  await importedPrompt.deleteMany();
  const { script } = readMigrations().find(({ name }) => name.endsWith('import_versions_and_prompts'))!;
  await harness.db.query(raw(script.slice(script.indexOf('INSERT INTO'), script.lastIndexOf(';'))));
  expect(await readPrompts()).toEqual(expected);
});
