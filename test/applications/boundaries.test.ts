// What an application's requests leave behind, and what errors reveal to its end users.
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { LIMITS } from '../../api/lib/limits.ts';
import { waitUntil, type Data } from '../support/api.ts';
import { addApplication } from '../support/applications.ts';
import { apiErrorMatching } from '../support/chat.ts';
import { createDataDir } from '../support/databases.ts';
import { sendSourceAndImage } from '../support/model-outputs.ts';
import { startReceiver } from '../support/receiver.ts';
import { startTestServer } from '../support/server.ts';
import { uploadBytes } from '../support/transfer.ts';

const MASKED_MESSAGE = /^The request could not be completed\. Try again later\.$/;

const dataDir = await createDataDir();
const server = await startTestServer({
  settings: { DATA_DIR: dataDir, WEBHOOK_ALLOWED_TARGETS: '127.0.0.1' },
});
afterAll(() => server.stop());

const expectError = (request: Promise<unknown>, code: string, message?: RegExp) =>
  expect(request).rejects.toMatchObject(apiErrorMatching(code, message));

test('a rejected or replayed request creates no end user', async () => {
  const { api, chat } = await addApplication(server);
  const listEndUsers = async () => (await api.query('{ endUsers { nodes { externalId } } }')).endUsers.nodes;
  const newConversation = { externalId: 'ann' };
  await expectError(chat.send('Hi', { newConversation, fileIds: ['missing'] }), 'NOT_FOUND');
  await api.mutate('updateApplicationLimits', { tokensPerMonth: 0 });
  await expectError(chat.send('Hi', { newConversation }), 'LIMIT_EXCEEDED');
  expect(await listEndUsers()).toEqual([]);

  const input = { externalId: 'bob', idempotencyKey: 'key' };
  await chat.create(input);
  await api.mutate('deleteEndUser', { externalId: 'bob' });
  await expectError(chat.create(input), 'NOT_FOUND');
  expect(await listEndUsers()).toEqual([]);

  await api.mutate('updateApplicationLimits', { tokensPerMonth: null });
  await Promise.all([1, 2].map(() => chat.send('Hi', { newConversation })));
  expect(await listEndUsers()).toEqual([newConversation]);
});

test('hasEndUser separates conversations, and events name an end user after its deletion', async () => {
  const { api, chat } = await addApplication(server);
  const cursor = await chat.getEventCursor();
  await chat.create({ title: 'Ann', tags: ['open'], externalId: 'ann' });
  await chat.create({ title: 'Own', tags: ['open'] });
  for (const tagFilter of ['', 'tag: "open"'])
    expect(
      await api.query(`{
        own: conversations(filter: { hasEndUser: false, ${tagFilter} }) { nodes { title } }
        others: conversations(filter: { hasEndUser: true, ${tagFilter} }) { nodes { title } } }`),
    ).toEqual({ own: { nodes: [{ title: 'Own' }] }, others: { nodes: [{ title: 'Ann' }] } });

  const receiver = await startReceiver();
  await api.mutate('createWebhook', { url: receiver.url, kinds: ['CONVERSATION_DELETED'] });
  await api.mutate('deleteEndUser', { externalId: 'ann' });
  expect((await waitUntil(() => receiver.requests[0])).event.data.externalId).toBe('ann');
  const feed = api.subscribe(`subscription { events(after: "${cursor}") { externalId } }`);
  await waitUntil(() => feed.events.length === 3);
  feed.stop();
  expect(feed.events.map(({ externalId }: Data) => externalId)).toEqual(['ann', null, 'ann']);
});

test("a chat completion's system message does not replace an assistant's instructions", async () => {
  const { api, chat, connectEndUser } = await addApplication(server, { instructions: 'Help with parcels.' });
  const ann = await connectEndUser('ann');
  const conversationId = await ann.chat.create({});
  const first = { role: 'user', content: 'One' };
  const extension = [
    first,
    { role: 'assistant', content: 'You said: One' },
    { role: 'user', content: 'Two' },
  ];
  // Without a system message in the first request, the second one changes the client's system prompt.
  for (const messages of [
    [first],
    [{ role: 'system', content: 'Extended' }, ...extension],
    [
      { role: 'system', content: 'Appended' },
      { role: 'user', content: 'Three' },
    ],
  ]) {
    const headers = { 'x-threadkeep-conversation-id': conversationId };
    expect((await api.post('/v1/chat/completions', { model: 'default', messages }, headers)).status).toBe(
      200,
    );
    expect(server.model.requests.at(-1)!.body.messages).toEqual(messages);
    expect(await chat.getNode(conversationId, 'Conversation', 'context { systemPrompt }')).toEqual({
      context: { systemPrompt: 'Help with parcels.' },
    });
  }
});

test("an image that is generated for an end user does not use the application's storage quota", async () => {
  const { api, connectEndUser } = await addApplication(server);
  const readStorageQuota = () => api.query('{ viewer { storageQuota { used } } }');
  const initialQuota = await readStorageQuota();
  const ann = await connectEndUser('ann');
  server.model.on('Draw', (reply) => sendSourceAndImage(reply).finish());
  const { id } = await ann.completeTurn('Draw');
  const { parts } = await ann.chat.getNode(id, 'Swipe', 'parts { ... on FilePart { url } }');
  const { url } = parts.find((part: Data) => part.url);
  for (const client of [ann.api, api]) expect((await client.fetch(url)).status).toBe(200);
  expect(await readStorageQuota()).toEqual(initialQuota);
});

test("an end user cannot read the providers' names, or a provider's error in contextReductionCause", async () => {
  await server.api.mutate('saveProvider', { name: 'spare', kind: 'OPENAI', baseUrl: server.model.url });
  const { chat, assistantId, connectEndUser } = await addApplication(server, { model: 'spare/scripted' });
  const ann = await connectEndUser('ann');
  const { id } = await ann.completeTurn('Hi');
  await expectError(ann.chat.getNode(id, 'Swipe', 'contextReductionCause'), 'FORBIDDEN');
  await server.api.mutate('deleteProvider', { name: 'spare' });
  await expectError(chat.send('Hi', { assistantId }), 'BAD_USER_INPUT', /Configured providers/);
  await expect(ann.chat.send('Hi')).rejects.toMatchObject(apiErrorMatching('PROVIDER_ERROR', MASKED_MESSAGE));
});

test("an end user's upload is validated as an attachment, and has the size limit of one", async () => {
  const application = await addApplication(server);
  const ann = await application.connectEndUser('ann');
  const options = { method: 'POST', body: Buffer.from('PK') };
  expect((await application.api.fetch('/files?name=export.zip', options)).status).toBe(200);
  const response = await ann.api.fetch('/files?name=export.zip', options);
  expect(await response.json()).toMatchObject({
    code: 'BAD_USER_INPUT',
    message: expect.stringMatching(/cannot be attached/),
  });

  const headers = { authorization: `Bearer ${ann.token}`, 'content-length': LIMITS.attachedPdfBytes + 1 };
  const request = http.request(`${server.url}/files?name=large.pdf`, { method: 'POST', headers });
  request.flushHeaders();
  const [{ statusCode }] = await once(request, 'response');
  request.destroy();
  expect(statusCode).toBe(413);
});

test('an INTERNAL error has a generic message for an end user, in GraphQL and on a route', async () => {
  const application = await addApplication(server);
  const ann = await application.connectEndUser('ann');
  const fileIds = [await uploadBytes(ann.api, 'label.txt', 'A label')];
  // A regular file in place of the directory makes every read and write fail.
  rmSync(join(dataDir, 'files'), { recursive: true });
  writeFileSync(join(dataDir, 'files'), '');
  for (const [{ api, chat }, message] of [
    [application, /server log/],
    [ann, MASKED_MESSAGE],
  ] as const) {
    await expectError(chat.send('Hi', { fileIds }), 'INTERNAL', message);
    const response = await api.fetch('/files?name=label.txt', { method: 'POST', body: 'A label' });
    expect(await response.json()).toEqual({ code: 'INTERNAL', message: expect.stringMatching(message) });
  }
});
