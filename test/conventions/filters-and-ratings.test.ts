import { afterAll, describe, expect, test } from 'vitest';
import { createApiClient, type ApiClient, type Data } from '../support/api.ts';
import { apiErrorMatching, createChatClient } from '../support/chat.ts';
import { startTestServer } from '../support/server.ts';
import { downloadBytes, importBytes } from '../support/transfer.ts';
import { addUser } from '../support/users.ts';

const server = await startTestServer();
afterAll(() => server.stop());

/** Reads every page of `conversations`, two items at a time. */
async function listTitles(api: ApiClient, filter: object, orderBy?: string, after?: string): Promise<string> {
  const {
    conversations: { nodes, pageInfo },
  } = await api.query(
    `query ($filter: ConversationFilter, $orderBy: ConversationOrder, $after: String) {
      conversations(filter: $filter, orderBy: $orderBy, first: 2, after: $after) { nodes { title } pageInfo { hasNextPage endCursor } } }`,
    { filter, orderBy, after },
  );
  const rest = pageInfo.hasNextPage ? await listTitles(api, filter, orderBy, pageInfo.endCursor) : '';
  return nodes.map(({ title }: Data) => title).join('') + rest;
}

async function createAssistant(api: ApiClient): Promise<string> {
  return (
    await api.mutate('createAssistant', { name: 'Support', instructions: 'Be brief.' }, 'assistant { id }')
  ).assistant.id;
}

describe('conversation filters', async () => {
  const { api, chat } = await addUser(server);
  const assistantId = await createAssistant(api);
  const manyKeys = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`key${index}`, index]));
  const ids: Record<string, string> = {};
  for (const [title, settings] of Object.entries({
    a: { tags: ['x', 'y'], metadata: { plan: 'pro', seats: 1 }, assistantId },
    b: { tags: ['x'], metadata: { plan: 'pro', seats: '1', trial: null }, pinned: true },
    c: { tags: ['y', 'x'], metadata: { ...manyKeys, plan: 'pro' }, assistantId },
    d: { tags: ['x', 'y'], metadata: { plan: ['pro'] }, archived: true },
    e: { tags: ['x'], metadata: { plan: 'pro' }, temporary: true },
    f: { metadata: ['plan', 'pro'] },
  }))
    ids[title] = await chat.create({ title, ...settings });
  await chat.append(ids.a!, ['Most recently active']);
  await (await addUser(server)).chat.create({ title: 'z', tags: ['x'], metadata: { plan: 'pro' } });
  const { createdAt } = await chat.getNode(ids.c!, 'Conversation', 'createdAt');

  test.each([
    [{}, undefined, 'afcb'],
    [{}, 'UPDATED_AT_ASC', 'bcfa'],
    [{ archived: null }, 'CREATED_AT_ASC', 'abcdf'],
    [{ tags: ['x', 'y'], archived: null }, undefined, 'adc'],
    [{ tag: 'x', tags: ['y'] }, 'CREATED_AT_DESC', 'ca'],
    [{ tag: 'x', pinned: false }, 'UPDATED_AT_ASC', 'ca'],
    [{ tag: 'x', title: 'B' }, 'CREATED_AT_ASC', 'b'],
    [{ tags: [], metadata: {} }, undefined, 'afcb'],
    [{ metadata: { plan: 'pro' }, archived: null }, undefined, 'acb'],
    [{ metadata: { plan: 'pro', seats: 1 } }, undefined, 'a'],
    [{ metadata: { trial: null } }, undefined, 'b'],
    [{ metadata: { key39: 39 }, tag: 'x' }, undefined, 'c'],
    [{ assistantId }, undefined, 'ac'],
    [{ assistantId: 'invalid' }, undefined, ''],
    [{ createdUntil: createdAt }, undefined, 'ba'],
    [{ createdSince: createdAt, tag: 'x' }, 'UPDATED_AT_DESC', 'c'],
    [{ updatedSince: createdAt }, undefined, 'afc'],
    [{ updatedUntil: createdAt }, 'CREATED_AT_DESC', 'b'],
  ])('case %#', async (filter, orderBy, expected) => {
    expect(await listTitles(api, filter, orderBy)).toBe(expected);
  });

  test('the index follows patches, the archive, the trash and forks', async () => {
    const conversationId = ids.f!;
    const filter = { metadata: { state: 'open' }, tags: ['new'] };
    await api.mutate('updateConversation', {
      conversationId,
      metadataPatch: { state: 'open' },
      tags: ['new'],
    });
    expect(await listTitles(api, filter)).toBe('f');
    await api.mutate('deleteConversation', { conversationId });
    expect(await listTitles(api, filter)).toBe('');
    await api.mutate('restoreConversation', { conversationId });
    const [messageId] = await chat.append(conversationId, ['question']);
    await api.mutate('forkConversation', { messageId, title: 'g' });
    expect(await listTitles(api, { tag: 'new' })).toBe('gf');
    await api.mutate('updateConversation', { conversationId, archived: true });
    expect([await listTitles(api, filter), await listTitles(api, { ...filter, archived: true })]).toEqual([
      '',
      'f',
    ]);
  });

  test.each([['text'], [{ nested: {} }], [manyKeys]])(
    'an invalid metadata filter is rejected: %#',
    async (metadata) => {
      await expect(listTitles(api, { metadata })).rejects.toThrow(/filter\.metadata/);
    },
  );
});

describe('ratings', () => {
  const rate = async (api: ApiClient, input: object) =>
    (await api.mutate('rateSwipe', input, 'swipe { rating ratingComment }')).swipe;
  async function readReport(api: ApiClient, filter: object = {}, rating?: string) {
    const { ratingCounts, ratedSwipes } = await api.query(
      `query ($filter: RatingFilter, $rating: Rating) { ratingCounts(filter: $filter) { good bad }
        ratedSwipes(filter: $filter, rating: $rating) { nodes { id } } }`,
      { filter, rating },
    );
    const lines = String(
      await downloadBytes(api, `/export/preferences?${new URLSearchParams({ ...filter }).toString()}`),
    )
      .split('\n')
      .filter(Boolean);
    return {
      ...ratingCounts,
      ids: ratedSwipes.nodes.map(({ id }: Data) => id),
      pairs: lines.map((line) => JSON.parse(line)),
    };
  }

  test('rateSwipe changes only the given fields, and rejects invalid input', async () => {
    const { api, chat } = await addUser(server);
    const messageIds = await chat.append(await chat.create(), ['question', 'answer']);
    const [questionId, swipeId] = await Promise.all(
      messageIds.map(async (id) => (await chat.getMessage(id)).selectedSwipe.id),
    );
    await expect(rate(api, { swipeId: questionId, rating: 'BAD' })).rejects.toMatchObject(
      apiErrorMatching('BAD_USER_INPUT', /ASSISTANT/),
    );
    await expect(rate(api, { swipeId, comment: 'a' })).rejects.toMatchObject(
      apiErrorMatching('BAD_USER_INPUT', /requires a rating/),
    );
    await expect(rate(api, { swipeId, rating: 'BAD', comment: 'a'.repeat(8193) })).rejects.toMatchObject({
      code: 'LIMIT_EXCEEDED',
    });
    await rate(api, { swipeId, rating: 'BAD' });
    expect(await rate(api, { swipeId, comment: 'Short' })).toEqual({ rating: 'BAD', ratingComment: 'Short' });
    expect(await rate(api, { swipeId, rating: 'GOOD' })).toEqual({ rating: 'GOOD', ratingComment: 'Short' });
    expect(await readReport(api)).toMatchObject({ good: 1, bad: 0, pairs: [] });
    expect(await rate(api, { swipeId, rating: null })).toEqual({ rating: null, ratingComment: null });
    expect(await readReport(api)).toMatchObject({ good: 0, ids: [] });
  });

  test('a rated swipe that is continued matches its new assistant, and not its previous one', async () => {
    const { api, chat } = await addUser(server);
    const [previousId, assistantId] = [await createAssistant(api), await createAssistant(api)];
    const { id: swipeId, conversationId } = await chat.start('sendMessage', {
      text: 'Hello',
      assistantId: previousId,
    });
    await chat.waitUntilEnded(swipeId);
    await rate(api, { swipeId, rating: 'GOOD' });
    await api.mutate('updateConversation', { conversationId, assistantId });
    await chat.waitUntilEnded((await chat.start('continueReply', { swipeId })).id);
    expect(await readReport(api, { assistantId })).toMatchObject({ good: 1, ids: [swipeId] });
    expect(await readReport(api, { assistantId: previousId })).toMatchObject({ good: 0, ids: [] });
  });

  test("an application filters, counts and exports its end users' ratings", async () => {
    const { api } = server;
    const assistantId = await createAssistant(api);
    const { token } = await api.mutate(
      'createEndUserToken',
      { externalId: 'customer', assistantId },
      'token',
    );
    const endUserApi = createApiClient(server.url, { key: token });
    const endUserChat = createChatClient(() => ({ api: endUserApi }));
    const chat = createChatClient(() => server);
    const answers = ['Rejected', 'Chosen', 'Unrated'];
    server.model.on(/^Where/, (reply) => reply.text(answers.shift()!));
    const rejected = await endUserChat.send('Where is it?');
    await chat.waitUntilEnded(rejected.id);
    const { messageId, conversationId } = rejected;
    const chosen = await chat.waitUntilEnded((await endUserChat.start('rerollMessage', { messageId })).id);
    await chat.waitUntilEnded((await endUserChat.start('rerollMessage', { messageId })).id);
    await chat.append(conversationId, ['A later message']);
    await rate(endUserApi, { swipeId: rejected.id, rating: 'BAD', comment: 'Wrong' });
    await rate(endUserApi, { swipeId: chosen.id, rating: 'GOOD' });
    await api.mutate('forkConversation', { messageId });

    const pairs = [
      {
        input: {
          messages: [
            { role: 'system', content: 'Be brief.' },
            { role: 'user', content: 'Where is it?' },
          ],
        },
        preferred_output: [{ role: 'assistant', content: 'Chosen' }],
        non_preferred_output: [{ role: 'assistant', content: 'Rejected' }],
      },
    ];
    const fullReport = { good: 1, bad: 1, ids: [chosen.id, rejected.id], pairs };
    const emptyReport = { good: 0, bad: 0, ids: [], pairs: [] };
    const [past, future] = ['2020-01-01T00:00:00Z', '2999-01-01T00:00:00Z'];
    expect(await readReport(api)).toEqual(fullReport);
    expect(
      await readReport(api, {
        assistantId,
        externalId: 'customer',
        model: chosen.model,
        since: past,
        until: future,
      }),
    ).toEqual(fullReport);
    for (const filter of [{ externalId: 'other' }, { assistantId, model: 'other' }, { since: future }])
      expect(await readReport(api, filter)).toEqual(emptyReport);
    expect(await readReport(api, { hasComment: true })).toMatchObject({ good: 0, ids: [rejected.id] });
    expect(await readReport(api, { hasComment: false })).toMatchObject({ bad: 0, ids: [chosen.id] });
    expect((await readReport(api, {}, 'BAD')).ids).toEqual([rejected.id]);
    const { endCursor } = (await api.query('{ ratedSwipes(first: 1) { pageInfo { endCursor } } }'))
      .ratedSwipes.pageInfo;
    expect(
      (await api.query(`{ ratedSwipes(after: "${endCursor}") { nodes { id } } }`)).ratedSwipes.nodes,
    ).toEqual([{ id: rejected.id }]);
    expect((await api.fetch('/export/preferences?assistant=a')).status).toBe(400);
    expect(await listTitles(endUserApi, { assistantId, createdSince: past }, 'CREATED_AT_ASC')).toMatch(
      /^Where is it\?/,
    );

    const other = await addUser(server);
    expect(await readReport(other.api)).toEqual(emptyReport);
    await importBytes(other.api, await downloadBytes(api, `/export/${conversationId}`));
    expect(await readReport(other.api, { hasComment: true })).toMatchObject({ good: 0, bad: 1 });
    expect((await readReport(other.api)).pairs).toMatchObject([
      { preferred_output: pairs[0]!.preferred_output },
    ]);
    await api.mutate('deleteConversation', { conversationId });
    expect(await readReport(api)).toEqual(emptyReport);
  });
});
