import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { ApolloClient, gql, InMemoryCache } from '@apollo/client';
import { Client as UrqlClient, fetchExchange } from 'urql';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { createThreadkeepLink } from '../../client/src/apollo.ts';
import { ThreadkeepClient, type ClientOptions, type Result } from '../../client/src/index.ts';
import { createThreadkeepExchange } from '../../client/src/urql.ts';
import { waitUntil, type Data } from '../support/api.ts';
import { createChatClient } from '../support/chat.ts';
import { startTcpProxy } from '../support/proxy.ts';
import { ADMIN_KEY, startTestServer } from '../support/server.ts';
import { createKey } from '../support/users.ts';

const server = await startTestServer();
const proxy = await startTcpProxy(server.url);
afterAll(() => server.stop().then(() => proxy.close()));
const chat = createChatClient(() => server);

const REPLY_STREAM = `subscription Reply($id: ID!, $from: String) { replyStream(swipeId: $id, after: $from) {
  cursor ... on ReplyDelta { text } ... on ReplyEnded { swipe { status } } } }`;

function createClient(options: Partial<ClientOptions> = {}) {
  const client = new ThreadkeepClient({ url: proxy.url, token: ADMIN_KEY, ...options });
  onTestFinished(() => client.close());
  return client;
}

function createAdapters(client: ThreadkeepClient) {
  return {
    apollo: new ApolloClient({ cache: new InMemoryCache(), link: createThreadkeepLink(client) }),
    urql: new UrqlClient({
      url: client.graphqlUrl,
      exchanges: [createThreadkeepExchange(client), fetchExchange],
    }),
  };
}

/** Each call of `token` creates a key. `revokeLast` invalidates the latest, as an expiry would. */
function createKeyIssuer() {
  const keyIds: string[] = [];
  return {
    keyIds,
    async token() {
      const { id, secret } = await createKey(server, server.api, ['GENERATE']);
      keyIds.push(id);
      return secret;
    },
    revokeLast: () => server.api.mutate('revokeApiKey', { apiKeyId: keyIds.at(-1) }),
  };
}

function collectItems<Item>(items: AsyncIterable<Item>) {
  const collectedItems: Item[] = [];
  void (async () => {
    for await (const item of items) collectedItems.push(item);
  })();
  return collectedItems;
}

test('a reply and the events resume across a dropped socket, an invalid token and a killed server', async () => {
  const issuer = createKeyIssuer();
  const client = createClient({ token: () => issuer.token() });
  const { apollo, urql } = createAdapters(client);
  const after = await chat.getEventCursor();
  const events = collectItems(client.streamEvents({ after }));
  const heldCall = server.model.hold('Count');
  const { id } = await chat.send('Count');
  const reply = await heldCall;

  const [apolloItems, urqlItems]: [Data[], Data[]] = [[], []];
  apollo
    .subscribe<Data>({ query: gql(REPLY_STREAM), variables: { id }, fetchPolicy: 'no-cache' })
    .subscribe(({ data, error }) => apolloItems.push(error ?? data.replyStream));
  urql
    .subscription(REPLY_STREAM, { id })
    .subscribe(({ data, error, hasNext }) => hasNext && urqlItems.push(error ?? data.replyStream));
  const streams: Data[][] = [collectItems(client.streamReply(id)), apolloItems, urqlItems];
  const expectOutput = (output: string) =>
    expect
      .poll(() => streams.map((items) => items.map((item) => item.text ?? item.swipe.status).join('')), {
        timeout: 60_000,
      })
      .toEqual([output, output, output]);

  reply.text('one ');
  await expectOutput('one ');
  proxy.dropConnections();
  reply.text('two ');
  await expectOutput('one two ');
  await issuer.revokeLast();
  await waitUntil(() => issuer.keyIds.length === 2);
  reply.text('three ');
  await expectOutput('one two three ');
  await server.restart();
  await expectOutput('one two three INTERRUPTED');

  expect(issuer.keyIds).toHaveLength(2);
  const feed = chat.subscribeToEvents(after);
  await waitUntil(() => feed.events.at(-1)?.kind === 'REPLY_ENDED');
  await expect
    .poll(() => events.map(({ cursor }) => cursor))
    .toEqual(feed.events.map(({ cursor }) => cursor));
  feed.stop();
});

test('events without a cursor survive a disconnect before the first event', async () => {
  const states: string[] = [];
  const events = collectItems(
    createClient({ onConnectionChange: (state) => states.push(state) }).streamEvents(),
  );
  await waitUntil(() => states.includes('live'));
  proxy.dropConnections();
  const conversationId = await chat.create();
  await expect.poll(() => events).toMatchObject([{ conversationId }]);
  expect(states).toEqual(['live', 'reconnecting', 'live']);
});

test('deltas have their part and offset, from the start or from a cursor', async () => {
  const heldCall = server.model.hold('Offsets');
  const { id } = await chat.send('Offsets');
  const client = createClient();
  const items = collectItems(client.streamReply(id));
  const reply = (await heldCall).reasoning('Hm').text('🙂 a');
  await waitUntil(() => items.length === 2);
  reply.text('b').finish();
  await waitUntil(() => items.length === 4);
  const lastDelta = { partIndex: 1, offset: 4, text: 'b' };
  expect(items).toMatchObject([{ partIndex: 0, offset: 0 }, { partIndex: 1, offset: 0 }, lastDelta, {}]);
  expect(await Array.fromAsync(client.streamReply(id, { after: items[1]!.cursor }))).toMatchObject([
    lastDelta,
    { swipe: { status: 'COMPLETE' } },
  ]);
});

test('concurrent requests renew a rejected token once', async () => {
  const issuer = createKeyIssuer();
  const client = createClient({ token: () => issuer.token() });
  const { apollo, urql } = createAdapters(client);
  const query = '{ eventCursor }';
  const data = await client.request(query);
  await issuer.revokeLast();
  const results = [client.request(query), apollo.query({ query: gql(query) }), urql.query(query, {})];
  expect(await Promise.all(results)).toMatchObject([data, { data }, { data }]);
  expect(issuer.keyIds).toHaveLength(2);
});

test('a subscription outlives the expiry of its token', async () => {
  const after = await chat.getEventCursor();
  const expiresAt = new Date(Date.now() + 1500).toISOString();
  const tokens = [(await createKey(server, server.api, ['READ'], { expiresAt })).secret, ADMIN_KEY];
  const events = collectItems(createClient({ token: () => tokens.shift()! }).streamEvents({ after }));
  await waitUntil(() => tokens.length === 0);
  const conversationId = await chat.create();
  await expect.poll(() => events.at(-1)).toMatchObject({ conversationId });
});

test('a failing token callback is retried', async () => {
  const { id } = await chat.send('Hello');
  let callCount = 0;
  const token = () => (callCount++ === 0 ? Promise.reject(new Error('Offline')) : ADMIN_KEY);
  const items = await Array.fromAsync(createClient({ token }).streamReply(id));
  expect(items.at(-1)).toMatchObject({ swipe: { status: 'COMPLETE' } });
});

test('permanent failures are reported', async () => {
  const client = createClient();
  for (const token of ['invalid', () => 'invalid']) {
    const failure = { name: 'ThreadkeepError', code: 'UNAUTHENTICATED' };
    await expect(createClient({ token }).streamReply('id').next()).rejects.toMatchObject(failure);
    await expect(createClient({ token }).streamEvents().next()).rejects.toMatchObject(failure);
  }
  await expect(client.streamReply('id').next()).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await expect(client.fetch(server.model.url)).rejects.toThrow('url must have the origin');
  expect(() => createClient({ url: client.graphqlUrl })).toThrow('url must be an origin');

  const { id } = await chat.send('Hello');
  for (const query of [REPLY_STREAM.replace('cursor', '__typename'), 'subscription { events { cursor } }']) {
    const results: Result[] = [];
    await new Promise<void>((complete) =>
      client.subscribe({ query, variables: { id } }, { next: (result) => results.push(result), complete }),
    );
    expect(results).toMatchObject([{ errors: [{ message: expect.stringContaining('select cursor') }] }]);
  }
});

test("a proxy's JSON error is a failure", async () => {
  await using gateway = createServer((_, response) =>
    response.writeHead(502).end('{"message":"Bad gateway"}'),
  );
  await once(gateway.listen(0, '127.0.0.1'), 'listening');
  const client = createClient({ url: `http://127.0.0.1:${(gateway.address() as AddressInfo).port}` });
  await expect(client.request('{ eventCursor }')).rejects.toMatchObject({
    code: 'NETWORK_ERROR',
    message: expect.stringContaining('502'),
  });
});

test('aborting or closing ends an iteration', async () => {
  const client = createClient();
  const controller = new AbortController();
  const [abortedItem, closedItem] = [controller.signal, undefined].map((signal) =>
    client.streamEvents({ signal }).next(),
  );
  controller.abort();
  expect(await abortedItem).toMatchObject({ done: true });
  client.close();
  expect(await closedItem).toMatchObject({ done: true });
});
