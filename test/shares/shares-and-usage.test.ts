import { afterAll, describe, expect, test } from 'vitest';
import { createApiClient, type Data } from '../support/api.ts';
import { apiErrorMatching } from '../support/chat.ts';
import { startTestServer } from '../support/server.ts';
import { addUser, type TestUser } from '../support/users.ts';

const server = await startTestServer();
afterAll(() => server.stop());

async function createShare({ api }: TestUser, conversationId: string) {
  const { id, url } = (await api.mutate('shareConversation', { conversationId }, 'share { id url }')).share;
  const fetchPage = (page = 1) =>
    createApiClient(server.url).fetch(`${url.replace('/share/', '/shares/')}?page=${page}`);
  return {
    id,
    url,
    fetchPage,
    readPage: async (page?: number): Promise<Data> => (await fetchPage(page)).json(),
  };
}

describe('shares', () => {
  test('contain only the answer text that was selected at creation', async () => {
    const user = await addUser(server);
    const { api, chat } = user;
    const conversationId = await chat.create({ title: 'Shown', systemPrompt: 'secret' });
    await api.mutate('appendMessages', { conversationId, messages: [{ role: 'SYSTEM', text: 'secret' }] });
    const [hidden, edited] = await chat.append(conversationId, ['secret', 'secret']);
    await api.mutate('updateMessage', { messageId: hidden, hidden: true });
    await api.mutate('editMessage', { messageId: edited, text: 'selected' });
    const step = server.model.hold('ask');
    const reply = await chat.send('ask', { conversationId });
    (await step).reasoning('secret').toolCall('secret', { secret: true }).finish();
    await chat.waitUntilEnded(reply.id);

    const { readPage, url } = await createShare(user, conversationId);
    await api.mutate('editMessage', { messageId: edited, text: 'secret' });
    await chat.append(conversationId, ['secret']);
    const page = await readPage();
    expect(page.messages.map(({ text }: Data) => text)).toEqual(['selected', 'ask', 'You said: ask']);
    expect(JSON.stringify(page)).not.toContain('secret');
    const { headers } = await createApiClient(server.url).fetch(url);
    expect([headers.get('referrer-policy'), headers.get('x-robots-tag')]).toEqual([
      'no-referrer',
      'noindex, nofollow',
    ]);
  });

  test('are paginated, and contain the whole path in order', async () => {
    const user = await addUser(server);
    const conversationId = await user.chat.create();
    const texts = Array.from({ length: 250 }, (_, index) =>
      `${index}`.padEnd(index === 7 ? 600_000 : 1, '.'),
    );
    await user.chat.append(conversationId, texts);
    const { readPage } = await createShare(user, conversationId);
    const pages = await Promise.all([1, 2, 3, 4, 5].map(readPage));
    expect(pages.map(({ messages }) => messages.length)).toEqual([8, 100, 100, 42, 0]);
    expect(pages[0]).toMatchObject({ pageCount: 4, messageCount: 250 });
    expect(pages.flatMap(({ messages }) => messages.map(({ text }: Data) => text))).toEqual(texts);
  });

  test('are unavailable while the conversation is deleted or the user is disabled, and after revocation', async () => {
    const user = await addUser(server);
    const conversationId = await user.chat.create();
    const { id, fetchPage } = await createShare(user, conversationId);
    for (const [api, name, input, status] of [
      [user.api, 'deleteConversation', { conversationId }, 404],
      [user.api, 'restoreConversation', { conversationId }, 200],
      [server.api, 'updateUser', { userId: user.id, disabled: true }, 404],
      [server.api, 'updateUser', { userId: user.id, disabled: false }, 200],
      [user.api, 'revokeShare', { shareId: id }, 404],
    ] as const) {
      await api.mutate(name, input);
      expect([name, (await fetchPage()).status]).toEqual([name, status]);
    }
    expect((await user.api.query('{ shares { nodes { id } } }')).shares.nodes).toEqual([]);
  });
});

test("usage counts each request once, survives its conversation's purge, and is priced", async () => {
  const { id: userId, api, chat } = await addUser(server);
  const getUsage = async (filter: string, fields: string, client = api) =>
    (await client.query(`{ usage(${filter}) { nodes { ${fields} } } }`)).usage.nodes;
  const step = server.model.hold('count');
  const { id, conversationId } = await chat.send('count');
  (await step).toolCall('missing', {}).finish('tool_calls', { input: 1000, output: 100, cached: 400 });
  await chat.waitUntilEnded(id);
  await chat.waitUntilEnded((await chat.send('hi', { model: 'openai/other' })).id);
  for (const name of ['deleteConversation', 'purgeConversation']) await api.mutate(name, { conversationId });
  await server.api.mutate('setModelPrice', {
    model: 'openai/scripted',
    input: 2,
    output: 10,
    cachedInput: 1,
  });

  expect(
    await getUsage('groupBy: [MODEL]', 'model requests inputTokens outputTokens cost unpricedTokens'),
  ).toEqual([
    {
      model: 'openai/scripted',
      requests: 2,
      inputTokens: 1011,
      outputTokens: 107,
      cost: expect.closeTo((611 * 2 + 400 + 107 * 10) / 1e6, 10),
      unpricedTokens: 0,
    },
    { model: 'openai/other', requests: 1, inputTokens: 11, outputTokens: 7, cost: null, unpricedTokens: 18 },
  ]);
  expect(await getUsage('groupBy: [CONVERSATION]', 'conversationId conversation { id }')).toContainEqual({
    conversationId,
    conversation: null,
  });
  expect(
    await getUsage('everyone: true, groupBy: [USER]', 'user { id } requests', server.api),
  ).toContainEqual({
    user: { id: userId },
    requests: 3,
  });
  const [{ day }] = await getUsage('groupBy: [DAY]', 'day');
  expect(await getUsage(`from: "${day}", to: "${day}", groupBy: [DAY]`, 'day')).toEqual([{ day }]);
  expect(await getUsage('to: "2001-01-01"', 'requests')).toEqual([]);
  await expect(getUsage('from: "2027-02-30"', 'requests')).rejects.toMatchObject(
    apiErrorMatching('BAD_USER_INPUT'),
  );
  await expect(getUsage('everyone: true', 'requests')).rejects.toMatchObject(apiErrorMatching('FORBIDDEN'));
});
