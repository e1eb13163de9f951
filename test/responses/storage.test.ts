import { afterAll, expect, onTestFinished, test } from 'vitest';
import { toTextParts } from '../../api/domain/parts.ts';
import { createConversation, getSwipe } from '../../api/history/index.ts';
import { deleteParts } from '../../api/responses/conversations.ts';
import { decodeConversationId } from '../../api/server/openai/responses/ids.ts';
import { addUser as addDatabaseUser, appendDrafts, buildTextDraft } from '../context/support.ts';
import { createChatClient } from '../support/chat.ts';
import { openTestDatabase } from '../support/databases.ts';
import { startTestServer } from '../support/server.ts';
import { addUser } from '../support/users.ts';
import {
  buildToolOutput,
  createOpenAiClient,
  getSentContents,
  scriptWeatherCall,
  WEATHER_TOOL,
} from './support.ts';

const server = await startTestServer();
afterAll(() => server.stop());
const { api, model } = server;
const chat = createChatClient(() => server);
const { responses, conversations } = createOpenAiClient(server);

async function createResponse(body: object) {
  const { data, response } = await responses.create({ ...body, stream: false }).withResponse();
  return { ...data, conversationId: response.headers.get('x-threadkeep-conversation-id')! };
}

test('deleting a response frees its storage, and purges a conversation that has nothing else', async () => {
  const user = await addUser(server);
  const client = createOpenAiClient(server, user.key.secret).responses;
  const getStorageBytes = async () =>
    Number((await user.api.query('{ viewer { storageQuota { used } } }')).viewer.storageQuota.used);
  const first = await client.create({ input: 'Keep' });
  const initialBytes = await getStorageBytes();
  const second = await client.create({
    input: 'Drop',
    previous_response_id: first.id,
    instructions: 'x'.repeat(5000),
  });
  expect(await getStorageBytes()).toBeGreaterThan(initialBytes + 5000);
  await client.delete(second.id);
  expect(await getStorageBytes()).toBe(initialBytes + 'Drop'.length);
  await client.delete((await client.create({ input: 'Alone' })).id);
  await expect(client.retrieve(second.id)).rejects.toMatchObject({ status: 404 });
  expect(
    await user.api.query('{ conversations { nodes { title } } deletedConversations { nodes { title } } }'),
  ).toEqual({ conversations: { nodes: [{ title: 'Keep' }] }, deletedConversations: { nodes: [] } });
});

test('chains with the same first request share no conversation or assistant', async () => {
  for (const instructions of ['Sales.', 'Support.']) {
    const { assistant } = await api.mutate(
      'createAssistant',
      { name: instructions, instructions },
      'assistant { id }',
    );
    const { id, conversationId } = await createResponse({ input: 'Hello' });
    await createResponse({ input: 'Help', model: assistant.id, previous_response_id: id });
    expect(getSentContents(model)).toEqual([instructions, 'Hello', 'You said: Hello', 'Help']);
    expect(await chat.getTexts(conversationId)).toHaveLength(4);
  }
});

test('deleting the only response of a conversation keeps an input that was edited', async () => {
  const { id, conversationId } = await createResponse({ input: 'Original' });
  const [{ id: messageId }] = (await chat.getPage(conversationId, {}, 'id')).nodes;
  await api.mutate('editMessage', { messageId, text: 'Edited' });
  await responses.delete(id);
  expect(await chat.getTexts(conversationId)).toEqual(['Edited']);
});

test("deleting an item keeps its message's other swipes", async () => {
  const { id, conversationId, output } = await createResponse({ input: 'Rerolled' });
  const [, { id: messageId }] = (await chat.getPage(conversationId, {}, 'id')).nodes;
  const reroll = await chat.start('rerollMessage', { messageId });
  await conversations.items.delete(output[0]!.id!, { conversation_id: conversationId });
  await expect(responses.retrieve(id)).rejects.toMatchObject({ status: 404 });
  expect((await chat.waitUntilEnded(reroll.id)).status).toBe('COMPLETE');
  await expect(conversations.items.create(conversationId, { items: [] })).rejects.toMatchObject({
    param: 'items',
  });
});

test('concurrent deletions of items of one message leave no copy of a deleted item', async () => {
  const { id } = await conversations.create();
  const call = { type: 'function_call', call_id: 'call_1', name: 'weather', arguments: '{}' } as const;
  const { data } = await conversations.items.create(id, {
    items: [{ role: 'assistant', content: 'Wait.' }, call],
  });
  const outcomes = await Promise.allSettled(
    data.map((item) => conversations.items.delete(item.id!, { conversation_id: id })),
  );
  const remainingItems = data.filter((_, index) => outcomes[index]!.status === 'rejected');
  expect(remainingItems).toHaveLength(1);
  expect((await conversations.items.list(id)).data).toMatchObject([{ type: remainingItems[0]!.type }]);
  const conversationId = decodeConversationId(id);
  expect((await chat.getPage(conversationId, {}, 'swipeCount')).nodes).toEqual([{ swipeCount: 1 }]);
});

test('a chain that starts with only a developer message continues in its conversation', async () => {
  const input = [{ role: 'developer', content: 'Greet the user.' }];
  const first = await createResponse({ input });
  const next = await createResponse({ input: [...input, ...first.output, { role: 'user', content: 'Hi' }] });
  expect(next.conversationId).toBe(first.conversationId);
});

test('store: false copies only the context of a stored response, including its summary', async () => {
  const input = Array.from({ length: 100 }, (_, index) => ({
    role: 'user',
    content: `${index} ${'word '.repeat(100)}`,
  }));
  const { id, conversationId } = await createResponse({ input });
  await api.mutate('updateConversation', { conversationId, contextTokenBudget: 2000, recall: false });
  const next = { input: 'Unstored', store: false, previous_response_id: id };
  await expect(createResponse({ ...next, truncation: 'disabled' })).rejects.toThrow('truncation is disabled');

  model.on(/Write the summary/, (reply) => reply.text('Many words.'));
  await api.mutate('compactConversation', { conversationId });
  const copy = await createResponse(next);
  const { messages } = model.requests.findLast(({ prompt }) => prompt === 'Unstored')!.body;
  expect(JSON.stringify(messages)).toMatch(/Many words\..*99 word.*You said: 99.*Unstored/);
  expect((await chat.getTexts(copy.conversationId)).length).toBeLessThan(25);
  expect(await chat.getTexts(conversationId)).toHaveLength(101);
});

test('store: false answers the call of a stored response without changing it', async () => {
  scriptWeatherCall(model, 'Weather');
  const first = await responses.create({ input: 'Weather', tools: [WEATHER_TOOL] });
  const next = { store: false, previous_response_id: first.id };
  await expect(createResponse({ ...next, input: 'Well?' })).rejects.toThrow('function_call_output');
  await createResponse({ ...next, input: buildToolOutput('foggy') });
  expect(getSentContents(model)).toEqual(['Weather', 'weather', 'foggy']);
  await expect(createResponse({ input: 'Well?', previous_response_id: first.id })).rejects.toThrow(
    'function_call_output',
  );

  const pendingCall = model.hold('Running');
  const running = await createResponse({ input: 'Running', background: true });
  await expect(
    createResponse({ input: 'Next', store: false, previous_response_id: running.id }),
  ).rejects.toMatchObject({ status: 409 });
  (await pendingCall).finish();
});

test("the error of a deleted background response's stream takes no later event's number", async () => {
  const pendingCall = model.hold('Doomed');
  const { id } = await createResponse({ input: 'Doomed', background: true });
  const call = await pendingCall;
  const stream = await api.fetch(`/v1/responses/${id}?stream=true`);
  await responses.delete(id);
  const events = (await stream.text())
    .matchAll(/^data: (.*)$/gm)
    .map(([, data]) => JSON.parse(data!))
    .toArray();
  expect(events).toMatchObject([
    { sequence_number: 0 },
    { sequence_number: 1 },
    { type: 'error', sequence_number: 1, error: { code: 'not_found' } },
  ]);
  expect(await call.closed).toBe(true);
});

test('deleting an item is rejected if its swipe has changed since it was read', async () => {
  const db = await openTestDatabase('embedded');
  onTestFinished(() => db.close());
  const viewer = await addDatabaseUser(db);
  const { id } = await createConversation(db, viewer, {});
  const [message] = await appendDrafts(db, viewer, id, [buildTextDraft('Current', 1)]);
  const swipe = message!.selectedSwipe;
  const staleSwipe = { ...swipe, parts: toTextParts('Earlier') };
  await expect(deleteParts(db, viewer, staleSwipe, [])).rejects.toMatchObject({ code: 'CONFLICT' });
  expect(await getSwipe(db, viewer, swipe.id)).toMatchObject({ parts: swipe.parts });
});
