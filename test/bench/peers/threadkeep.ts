import type { Data } from '../../support/api.ts';
import type { DatabaseKind } from '../../support/databases.ts';
import { startTestServer } from '../../support/server.ts';
import {
  appendText,
  connectSocket,
  createConversation,
  createHttpExecutor,
  createKey,
  createUser,
  importFile,
  mutate,
  type Socket,
} from '../client.ts';
import { createDurableDatabase } from '../fixtures.ts';
import { measureMs } from '../measure.ts';
import { measureClickToPaint, openOwnerPage } from '../pages.ts';
import { sendAndSubscribe } from '../token-load.ts';
import { PAGE_SIZE, type Chat } from './chat.ts';
import type { Product, Streams } from './products.ts';

/** The default cap on one user's running replies. */
const MAX_REPLIES_PER_USER = 50;
const PAGE = `query ($id: ID!, $before: String) { conversation(id: $id) { messages(last: ${PAGE_SIZE}, before: $before) {
  nodes { id role text createdAt swipeCount selectedSwipe { id index } } pageInfo { startCursor hasPreviousPage } } } }`;
const LAST_SWIPES =
  'query ($id: ID!) { conversation(id: $id) { messages(last: 1) { nodes { swipes { nodes { id } } } } } }';
const SEARCH =
  'query ($query: String!) { search(query: $query, first: 20) { nodes { snippet message { id } } } }';

function toStreams(connections: { socket: Socket; conversationId: string }[]): Streams {
  return {
    streams: connections.map(
      ({ socket, conversationId }) =>
        (text, onText) =>
          sendAndSubscribe(socket, { conversationId, text }, onText),
    ),
    close: () => connections.forEach(({ socket }) => socket.close()),
  };
}

/** All measured work uses ordinary keys or a cookie, under the default limits. */
export async function startThreadkeep(name: DatabaseKind, modelUrl: string, chat: Chat): Promise<Product> {
  const storage = name === 'postgres' ? { DATABASE_URL: await createDurableDatabase() } : {};
  const server = await startTestServer({ settings: { OPENAI_BASE_URL: modelUrl, ...storage } });
  const { url } = server;
  const keys = [await createKey(url)];
  const run = createHttpExecutor(url, keys[0]);
  let id: string;
  let swipes: { id: string }[];

  return {
    name,
    getPid: () => server.process.pid!,
    stop: () => server.kill('SIGTERM'),
    start: () => server.start().then(() => run('{ viewer { id } }')),
    async importChat() {
      const ms = await measureMs(async () => (id = await importFile(url, chat.path, keys[0])));
      swipes = (await run(LAST_SWIPES, { id })).conversation.messages.nodes[0].swipes.nodes;
      return ms;
    },
    async readPage(before) {
      const { nodes, pageInfo } = (await run(PAGE, { id, before })).conversation.messages;
      return { texts: nodes.map(({ text }: Data) => text), olderCursor: pageInfo.startCursor };
    },
    storeMessage: (text) => appendText(run, id, text),
    selectSwipe: (index) => mutate(run, 'selectSwipe', { swipeId: swipes[index]!.id }, 'message { id text }'),
    search: async (query) => (await run(SEARCH, { query })).search.nodes.length,
    async prepareBrowser(browser) {
      const shortConversation = await createConversation(run);
      await appendText(run, shortConversation, 'Hello');
      const page = await openOwnerPage(browser, server);
      return () => measureClickToPaint(page, shortConversation, id, chat.lastSwipes[0]!);
    },
    async openStreams(count) {
      const connections = [];
      for (let streamIndex = 0; streamIndex < count; streamIndex++) {
        const userIndex = Math.floor(streamIndex / MAX_REPLIES_PER_USER);
        keys[userIndex] ??= await createKey(url, {
          userId: (await createUser(createHttpExecutor(url))).userId,
        });
        const socket = await connectSocket(url, keys[userIndex]);
        connections.push({
          socket,
          conversationId: await createConversation(socket.run, { title: 'Bench' }),
        });
      }
      return toStreams(connections);
    },
    continueChat: async () => toStreams([{ socket: await connectSocket(url, keys[0]), conversationId: id }]),
  };
}
