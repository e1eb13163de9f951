import { afterAll, beforeAll, expect, test } from 'vitest';
import { apiErrorMatching, createChatClient } from '../support/chat.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

let server: TestServer;
const chat = createChatClient(() => server);

beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.stop());

async function updateConversation(conversationId: string, settings: object) {
  const input = { conversationId, ...settings };
  return (await server.api.mutate('updateConversation', input, 'conversation { title model }')).conversation;
}

test.each([null, ' '])('title: %j derives the title from the first message', async (title) => {
  const conversationId = await chat.create({ title: 'Custom' });
  await chat.append(conversationId, ['First', 'Second']);
  expect((await updateConversation(conversationId, { title })).title).toBe('First');
  await chat.append(conversationId, ['Third']);
  expect(await chat.getNode(conversationId, 'Conversation', 'title')).toEqual({ title: 'First' });
});

test.each([
  ['missing/model', /no provider named "missing"/],
  ['no-slash', /not a model id/],
])('model: %j is rejected by every mutation that stores it', async (model, message) => {
  const expected = apiErrorMatching('BAD_USER_INPUT', message);
  await expect(chat.create({ model })).rejects.toMatchObject(expected);
  await expect(updateConversation(await chat.create(), { model })).rejects.toMatchObject(expected);
  const { character } = await server.api.mutate(
    'createCharacter',
    { card: { name: 'Guide' } },
    'character { id }',
  );
  await expect(
    server.api.mutate('startCharacterConversation', { characterId: character.id, model }),
  ).rejects.toMatchObject(expected);
});

test('an unlisted model is accepted, and so is an unchanged model whose provider was removed', async () => {
  await server.api.mutate('saveProvider', { name: 'local', kind: 'OPENAI', baseUrl: server.model.url });
  const model = 'local/unlisted';
  const conversationId = await chat.create({ model });
  await server.api.mutate('deleteProvider', { name: 'local' });
  expect(await updateConversation(conversationId, { model, title: 'Renamed' })).toEqual({
    model,
    title: 'Renamed',
  });
});

const createToolParts = (json: object) => [{ tool: { callId: 'c1', name: 'search', ...json } }];

test.each([
  [{ metadata: { a: null } }, { metadata: {} }],
  [{ metadata: [{ a: { b: null } }] }, { metadata: [{ a: {} }] }],
  [{ parts: createToolParts({ input: { a: null } }) }, { parts: createToolParts({ input: {} }) }],
  [{ parts: createToolParts({ output: { a: null } }) }, { parts: createToolParts({ output: {} }) }],
])('an idempotency key distinguishes %j from %j', async (first, second) => {
  const conversationId = await chat.create();
  function appendMessage(fields: object) {
    const messages = [{ role: 'ASSISTANT', text: 'Hello', ...fields }];
    const input = { conversationId, messages, idempotencyKey: conversationId };
    return server.api.mutate('appendMessages', input, 'messages { id }');
  }
  const expected = await appendMessage(first);
  await expect(appendMessage(second)).rejects.toMatchObject({ code: 'CONFLICT' });
  expect(await appendMessage({ name: null, metadata: null, ...first })).toEqual(expected);
});
