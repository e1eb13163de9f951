import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { readMigrations } from '../../api/db/migration-files.ts';
import { openDatabase } from '../../api/db/open.ts';
import { listPrices } from '../../api/usage/prices.ts';
import { waitUntil, type Data } from '../support/api.ts';
import { createChatClient, getStreamedText } from '../support/chat.ts';
import {
  createPostgresDatabase,
  createTempDirectory,
  databaseKinds,
  hasPostgres,
  silentLogger,
} from '../support/databases.ts';
import { startTestServer } from '../support/server.ts';
import { addUser } from '../support/users.ts';

describe.each(databaseKinds)('usage on %s', async (database) => {
  const server = await startTestServer({ database });
  afterAll(() => server.stop());

  async function getUsage(filter: string, fields: string, api = server.api): Promise<Data[]> {
    return (await api.query(`{ usage(${filter}) { nodes { ${fields} } } }`)).usage.nodes;
  }

  test("deleted users' usage stays in the totals, without their user or conversation ids", async () => {
    const model = 'openai/deleted-users';
    const users = [await addUser(server), await addUser(server)];
    for (const { chat } of [...users, ...users])
      await chat.waitUntilEnded((await chat.send('hi', { model })).id);
    const request = server.model.hold('running');
    const feed = users[0]!.chat.subscribeToReply((await users[0]!.chat.send('running', { model })).id);
    (await request).text('12345678');
    await waitUntil(() => getStreamedText(feed));

    for (const { id: userId } of users) await server.api.mutate('deleteUser', { userId });
    await expect
      .poll(
        async () => {
          const totals = await getUsage(
            'everyone: true, groupBy: [MODEL, USER, CONVERSATION]',
            'model user { id } conversationId requests outputTokens',
          );
          return totals.filter((total) => total.model === model);
        },
        { timeout: 30_000 },
      )
      .toEqual([{ model, user: null, conversationId: null, requests: 5, outputTokens: 4 * 7 + 2 }]);
    for (const { id } of users) expect(await getUsage(`userId: "${id}"`, 'requests')).toEqual([]);
  });

  test('temporary conversations count in the totals, but are not listed', async () => {
    const { id: userId, api, chat } = await addUser(server);
    const listedId = await chat.create({ title: 'Listed' });
    const temporaryId = await chat.create({ title: 'Unlisted', temporary: true });
    for (const conversationId of [listedId, temporaryId, await chat.create({ temporary: true })])
      await chat.waitUntilEnded((await chat.send('hi', { conversationId })).id);
    const fields = 'conversationId conversation { title } requests';
    const mergedTotal = { conversationId: null, conversation: null, requests: 2 };

    expect(await getUsage('groupBy: [CONVERSATION]', fields, api)).toEqual([
      mergedTotal,
      { conversationId: listedId, conversation: { title: 'Listed' }, requests: 1 },
    ]);
    expect(await getUsage(`groupBy: [CONVERSATION], userId: "${userId}"`, fields)).toEqual([
      mergedTotal,
      { conversationId: listedId, conversation: null, requests: 1 },
    ]);
    const expectedTotal = { conversationId: temporaryId, conversation: { title: 'Unlisted' }, requests: 1 };
    expect(await getUsage(`groupBy: [CONVERSATION], conversationId: "${temporaryId}"`, fields, api)).toEqual([
      expectedTotal,
    ]);

    await api.mutate('updateConversation', { conversationId: temporaryId, temporary: false });
    expect(await getUsage('groupBy: [CONVERSATION]', fields, api)).toContainEqual(expectedTotal);
  });

  test.each([
    [{ model: 'gpt-5' }, 'model must have the form provider/model, such as openai/gpt-5; received "gpt-5".'],
    [{ output: -1 }, 'output must be between 0 and 1,000,000,000; received -1.'],
    [{ cachedInput: 2e9 }, 'cachedInput must be between 0 and 1,000,000,000; received 2000000000.'],
  ])('setModelPrice rejects %j and names the argument', async (overrides, message) => {
    const input = { model: 'openai/invalid', input: 1, output: 1, ...overrides };
    await expect(server.api.mutate('setModelPrice', input)).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      message,
    });
  });

  test('estimated tokens are distinguished from reported tokens', async () => {
    const { api, chat } = await addUser(server);
    const getTotals = () =>
      getUsage('first: 1', 'inputTokens outputTokens estimatedInputTokens estimatedOutputTokens', api);
    await chat.waitUntilEnded((await chat.send('reported')).id);
    expect(await getTotals()).toEqual([
      { inputTokens: 11, outputTokens: 7, estimatedInputTokens: 0, estimatedOutputTokens: 0 },
    ]);

    const request = server.model.hold('16 bytes of text');
    const { id: swipeId } = await chat.send('16 bytes of text');
    const feed = chat.subscribeToReply(swipeId);
    (await request).text('12345678');
    await waitUntil(() => getStreamedText(feed));
    await api.mutate('stopReply', { swipeId });
    expect(await getTotals()).toEqual([
      { inputTokens: 15, outputTokens: 9, estimatedInputTokens: 4, estimatedOutputTokens: 2 },
    ]);
  });

  test("a price ignores the case of the provider name, but not the model name's", async () => {
    const chat = createChatClient(() => server);
    const setPrice = (model: string, input: number) =>
      server.api.mutate('setModelPrice', { model, input, output: 0 }, 'price { model }');
    const getCost = async () =>
      (await getUsage('groupBy: [MODEL]', 'model cost')).find(({ model }) => model === 'openai/Beta').cost;
    await chat.waitUntilEnded((await chat.send('hi', { model: 'OPENAI/Beta' })).id);

    await setPrice('openai/beta', 5e6);
    expect(await getCost()).toBeNull();
    expect(await setPrice(' OpenAI/Beta ', 1e6)).toEqual({ price: { model: 'openai/Beta' } });
    expect(await getCost()).toBe(11);
    await setPrice('openAI/Beta', 2e6);
    expect(await getCost()).toBe(22);
    await server.api.mutate('removeModelPrice', { model: 'Openai/Beta' });
    expect(await getCost()).toBeNull();
  });
});

test.skipIf(!hasPostgres)('the migration normalises stored prices, and keeps those in effect', async () => {
  const options = {
    databaseUrl: await createPostgresDatabase(),
    dataDir: createTempDirectory(),
    logger: silentLogger,
  };
  const releasedDatabase = await openDatabase({ ...options, migrations: readMigrations().slice(0, 1) });
  const models = ['Local/Beta/v2', 'Local/alpha', 'local/alpha', 'LOCAL/gamma', 'Local/gamma'];
  await releasedDatabase.prisma.modelPrice.createMany({
    data: models.map((model, index) => ({ model, input: index, output: 0 })),
  });
  await releasedDatabase.close();

  const db = await openDatabase(options);
  onTestFinished(() => db.close());
  const prices = await listPrices(db);
  expect(Object.fromEntries(prices.map(({ model, input }) => [model, input]))).toEqual({
    'local/Beta/v2': 0,
    'local/alpha': 2,
    'local/gamma': 4,
  });
});
