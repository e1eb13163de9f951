import pg from 'pg';
import { afterAll, describe, expect, test } from 'vitest';
import { deleteExpiredSignIns } from '../../api/accounts/sign-ins.ts';
import { openDatabase } from '../../api/db/open.ts';
import { CHATGPT_URL, createChatGptEvents, encodeSse } from '../capture/streams.ts';
import { createApiClient, waitUntil, type Data } from '../support/api.ts';
import { apiErrorMatching, createChatClient } from '../support/chat.ts';
import {
  createPostgresDatabase,
  createTempDirectory,
  hasPostgres,
  silentLogger,
} from '../support/databases.ts';
import { startTestServer } from '../support/server.ts';
import { addUser, type TestUser } from '../support/users.ts';

const limitErrorMatching = (message: RegExp) => apiErrorMatching('LIMIT_EXCEEDED', message);

describe.skipIf(!hasPostgres)('two instances with small quotas', async () => {
  if (!hasPostgres) return;
  const settings = {
    DATABASE_URL: await createPostgresDatabase(),
    REQUESTS_PER_MINUTE: '200',
    MAX_RUNNING_REPLIES: '2',
    MAX_SUBSCRIPTIONS: '2',
    QUOTA_CONVERSATIONS: '5',
    QUOTA_MESSAGES_PER_CONVERSATION: '6',
    QUOTA_STORAGE_MB: '0.01',
    QUOTA_TOKENS_PER_MONTH: '1000',
  };
  const [a, b] = await Promise.all([startTestServer({ settings }), startTestServer({ settings })]);
  const db = new pg.Pool({ connectionString: settings.DATABASE_URL });
  afterAll(() => Promise.all([a.stop(), b.stop(), db.end()]));

  function connectToB({ key }: TestUser) {
    const api = createApiClient(b.url, { key: key.secret });
    return { api, chat: createChatClient(() => ({ api })) };
  }
  const uploadFile = ({ api }: Pick<TestUser, 'api'>, body: string, name = 'file.txt') =>
    api.fetch(`/files?name=${name}`, { method: 'POST', body });
  const getStorageBytes = async ({ api }: TestUser) =>
    (await api.query('{ viewer { storageQuota { used } } }')).viewer.storageQuota.used;
  const requestCompletion = ({ api }: TestUser) =>
    api.post('/v1/chat/completions', {
      model: 'openai/scripted',
      messages: [{ role: 'user', content: 'hi' }],
    });

  test('createProject waits for a concurrent insert of its workspace without the quota lock', async () => {
    const { id: userId, api } = await addUser(a);
    const client = await db.connect();
    await client.query('BEGIN');
    await client.query(
      `INSERT INTO projects (id, owner_id, workspace, digest, name)
        VALUES (gen_random_uuid(), $1, 'boats', hash_term($1, '["workspace", "boats"]'), 'boats')`,
      [userId],
    );
    const creation = api.mutate('createProject', { name: 'Boats', workspace: 'boats' });
    const blockedQuery = `SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'`;
    await waitUntil(async () => (await db.query(blockedQuery)).rowCount === 1);
    const { rows } = await db.query(
      `SELECT pg_try_advisory_xact_lock(hashtextextended('allowance ' || $1, 0)) AS is_free`,
      [userId],
    );
    await client.query('ROLLBACK').finally(() => client.release());
    await creation;
    expect(rows).toEqual([{ is_free: true }]);
    await expect(
      api.mutate('createProject', { name: 'Large', instructions: 'a'.repeat(20_000) }),
    ).rejects.toMatchObject(limitErrorMatching(/storage/));
    expect((await api.query('{ projects { nodes { name } } }')).projects.nodes).toEqual([{ name: 'Boats' }]);
  });

  test('the conversation quota is enforced under concurrency, and for every operation that creates one', async () => {
    const user = await addUser(a);
    const [messageId] = await user.chat.append(await user.chat.create(), ['first']);
    const chats = [user.chat, connectToB(user).chat];
    const race = await Promise.allSettled(
      Array.from({ length: 12 }, (_, index) => chats[index % 2]!.create()),
    );
    expect(race.filter(({ status }) => status === 'fulfilled')).toHaveLength(4);
    await expect(user.chat.send('hi')).rejects.toMatchObject(limitErrorMatching(/5 conversations/));
    await expect(user.api.mutate('forkConversation', { messageId })).rejects.toMatchObject(
      limitErrorMatching(/5 conversations/),
    );
    expect(await (await requestCompletion(user)).text()).toContain('5 conversations');
    const recording = { url: CHATGPT_URL, body: encodeSse(createChatGptEvents()) };
    await expect(user.api.mutate('ingestCapture', recording)).rejects.toMatchObject(
      limitErrorMatching(/5 conversations/),
    );

    const file: Data = await (
      await uploadFile(user, '{"messages":[{"role":"user","content":"hi"}]}', 'chat.json')
    ).json();
    const job = (await user.api.mutate('importConversations', { fileId: file.id }, 'import { id }')).import;
    const readProblems = () =>
      connectToB(user).chat.getNode(job.id, 'Import', 'problems { nodes { cause } }').then(JSON.stringify);
    await expect.poll(readProblems, { interval: 200 }).toContain('5 conversations');
    expect((await user.api.query('{ conversations { nodes { id } } }')).conversations.nodes).toHaveLength(5);
  });

  test('a write that exceeds the message quota stores none of them', async () => {
    const { chat } = await addUser(a);
    const conversationId = await chat.create();
    await chat.append(conversationId, ['1', '2', '3', '4', '5']);
    await expect(chat.append(conversationId, ['6', '7'])).rejects.toMatchObject(
      limitErrorMatching(/6 messages/),
    );
    await expect(chat.send('6', { conversationId })).rejects.toMatchObject(limitErrorMatching(/6 messages/));
    expect(await chat.getTexts(conversationId)).toHaveLength(5);
  });

  test('storage usage reflects every write and deletion, and a running reply is never truncated', async () => {
    const user = await addUser(a);
    const { api, chat } = user;
    const conversationId = await chat.create();
    const [first, second, third] = await chat.append(
      conversationId,
      [4000, 200, 30, 4].map((size) => 'x'.repeat(size)),
    );
    const editResult = await api.mutate(
      'editMessage',
      { messageId: first, text: 'y'.repeat(5000) },
      'message { selectedSwipe { id } }',
    );
    expect(await getStorageBytes(user)).toBe(9234);
    expect((await uploadFile(user, 'x'.repeat(1000))).status).toBe(413);
    await expect(chat.append(conversationId, ['x'.repeat(1000)])).rejects.toMatchObject(
      limitErrorMatching(/storage/),
    );
    await expect(api.mutate('shareConversation', { conversationId })).rejects.toMatchObject(
      limitErrorMatching(/storage/),
    );
    await api.mutate('deleteSwipe', { swipeId: editResult.message.selectedSwipe.id });
    await api.mutate('deleteMessage', { messageId: second });
    await api.mutate('deleteBranch', { messageId: third });
    expect((await uploadFile(user, 'x'.repeat(1000))).status).toBe(200);
    expect(await getStorageBytes(user)).toBe(5000);

    a.model.on('long', (reply) => reply.text('z'.repeat(8000)));
    const { id } = await chat.send('long', { conversationId });
    await chat.subscribeToReply(id).done;
    expect(await getStorageBytes(user)).toBe(13_004);
    await expect(chat.start('continueReply', { swipeId: id })).rejects.toMatchObject(
      limitErrorMatching(/storage/),
    );
  });

  test('an exhausted token quota rejects further replies, even once the conversation is deleted', async () => {
    const user = await addUser(a);
    a.model.on('expensive', (reply) => reply.text('done').finish('stop', { input: 900, output: 100 }));
    const { id, conversationId } = await user.chat.send('expensive');
    await user.chat.subscribeToReply(id).done;
    for (const name of ['deleteConversation', 'purgeConversation'])
      await user.api.mutate(name, { conversationId });
    await expect(connectToB(user).chat.send('hi')).rejects.toMatchObject(limitErrorMatching(/1,000 tokens/));
    expect(await (await requestCompletion(user)).text()).toContain('1,000 tokens');
  });

  test.each(['its own', 'the other'])('a reply that is stopped on %s instance uses tokens', async (where) => {
    const user = await addUser(a);
    const pendingRequest = a.model.hold(/^unreported/);
    const { id } = await user.chat.send('unreported'.padEnd(2000, '.'));
    (await pendingRequest).text('z'.repeat(2400));
    await waitUntil(async () => (await user.chat.getNode(id, 'Swipe', 'text')).text.length === 2400);
    await (where === 'its own' ? user : connectToB(user)).api.mutate('stopReply', { swipeId: id });
    const readUsage = async () =>
      (await user.api.query('{ usage { nodes { inputTokens outputTokens } } }')).usage.nodes;
    await expect.poll(readUsage, { interval: 200 }).toEqual([{ inputTokens: 500, outputTokens: 600 }]);
    expect(await user.chat.getNode(id, 'Swipe', 'usage { outputTokens }')).toEqual({ usage: null });
    await expect(user.chat.send('hi')).rejects.toMatchObject(limitErrorMatching(/1,000 tokens/));
  });

  test('running replies are capped, except for ADMIN_API_KEY', async () => {
    for (const server of [a, b]) server.model.on('wait', (reply) => reply.closed);
    const user = await addUser(a);
    const { id } = await user.chat.send('wait');
    await connectToB(user).chat.send('wait');
    await expect(user.chat.send('wait')).rejects.toMatchObject(apiErrorMatching('RATE_LIMITED', /2 replies/));
    await user.api.mutate('stopReply', { swipeId: id });
    await user.chat.send('wait');
    await Promise.all([1, 2, 3].map(() => createChatClient(() => a).send('wait')));
  });

  test('titles and response compactions count running replies and each other against the cap', async () => {
    const user = await addUser(a);
    const conversationId = await user.chat.create();
    await user.chat.append(conversationId, ['Question', 'Answer']);
    const generateTitle = () => user.api.mutate('generateTitle', { conversationId });
    const compact = () => user.api.post('/v1/responses/compact', { model: 'default', input: 'Walrus' });
    const [heldReply, heldTitle] = [a.model.hold('Occupy'), a.model.hold(/Write the title/)];
    await user.chat.send('Occupy');
    const title = generateTitle();
    const [replyCall, titleCall] = await Promise.all([heldReply, heldTitle]);
    await expect(generateTitle()).rejects.toMatchObject(apiErrorMatching('RATE_LIMITED', /2 replies/));
    expect((await compact()).status).toBe(429);
    titleCall.fail(400, 'No title');
    await title;
    expect((await compact()).status).toBe(200);
    replyCall.finish();
  });

  test('subscriptions are capped, and a revocation ends them on the other instance', async () => {
    const user = await addUser(a);
    const startCursor = await user.chat.getEventCursor();
    await user.chat.create();
    const { chat } = connectToB(user);
    const feeds = [chat.subscribeToEvents(startCursor), chat.subscribeToEvents(startCursor)];
    await waitUntil(() => feeds.every(({ events }) => events.length > 0));
    async function trySubscribingOnA() {
      const feed = user.chat.subscribeToEvents(startCursor);
      await waitUntil(() => feed.ended || feed.events.length > 0);
      feed.stop();
      return feed.error?.code ?? 'open';
    }
    await expect.poll(trySubscribingOnA, { interval: 200 }).toBe('RATE_LIMITED');
    feeds[0]!.stop();
    await expect.poll(trySubscribingOnA, { interval: 200 }).toBe('open');
    await a.api.mutate('revokeApiKey', { apiKeyId: user.key.id });
    expect((await feeds[1]!.done).error?.code).toBe(4403);
  });

  test("requests are limited on both, but a rate-limited key does not affect its user's browser session", async () => {
    const user = await addUser(a);
    const getRequestStatus = async ({ api }: Pick<TestUser, 'api'>) =>
      (await api.post('/graphql', { query: '{ __typename }' })).status;
    const otherClient = connectToB(user);
    // At most 100 requests go to `b`, too few to reach the limit alone. The count resets each minute.
    await expect
      .poll(
        async () =>
          (await waitUntil(async () => (await getRequestStatus(user)) === 429)) &&
          getRequestStatus(otherClient),
        {
          interval: 200,
        },
      )
      .toBe(429);
    expect(await getRequestStatus({ api: await user.signIn() })).toBe(200);
  });

  test('only expired sign-ins are deleted', async (context) => {
    const [expiredUser, activeUser] = [await addUser(a), await addUser(a)];
    await Promise.all([expiredUser.signIn(), activeUser.signIn()]);
    await db.query("UPDATE sessions SET expires_at = now() - interval '1 s' WHERE user_id = $1", [
      expiredUser.id,
    ]);
    const database = await openDatabase({
      databaseUrl: settings.DATABASE_URL,
      dataDir: createTempDirectory(),
      logger: silentLogger,
    });
    context.onTestFinished(() => database.close());
    await deleteExpiredSignIns(database);
    const { rows } = await db.query('SELECT user_id FROM sessions WHERE user_id = ANY ($1)', [
      [expiredUser.id, activeUser.id],
    ]);
    expect(rows).toEqual([{ user_id: activeUser.id }]);
  });

  test('deleting a user stops their reply, and leaves no row of theirs', async () => {
    const user = await addUser(a);
    const conversationId = await user.chat.create();
    const file: Data = await (await uploadFile(user, 'notes')).json();
    await user.chat.subscribeToReply(
      (await user.chat.send('hi', { conversationId, fileIds: [file.id], idempotencyKey: 'k' })).id,
    ).done;
    await user.api.mutate('shareConversation', { conversationId });
    const pendingRequest = b.model.hold('running');
    await connectToB(user).chat.send('running', { conversationId });
    const request = await pendingRequest;
    await a.api.mutate('deleteUser', { userId: user.id });
    expect(await request.closed).toBe(true);

    const { rows } = await db.query(`
      SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'public' AND data_type = 'uuid'`);
    const search = rows
      .map(
        (row) =>
          `SELECT '${row.table_name}' AS found FROM ${row.table_name} WHERE ${row.column_name} = ANY ($1)`,
      )
      .join(' UNION ');
    const listRemainingTables = async () =>
      (await db.query(search, [[user.id, conversationId, file.id]])).rows;
    await expect.poll(listRemainingTables, { interval: 200 }).toEqual([]);
  });
});
