import { copyFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Data } from '../../support/api.ts';
import { createTempDirectory } from '../../support/databases.ts';
import { findFreePort } from '../../support/postgres-cluster.ts';
import { requestEvents, requestText } from '../client.ts';
import { createDurableDatabase } from '../fixtures.ts';
import { measureMs } from '../measure.ts';
import type { Stream } from '../token-load.ts';
import { PAGE_SIZE, type Chat } from './chat.ts';
import { createPeerProcess } from './peer-process.ts';
import type { Product, Streams } from './products.ts';

const AGENT_ID = 'chat';
/** Mastra's term for the user who owns a thread. */
const RESOURCE_ID = 'bench';
const IMPORT_BATCH_SIZE = 500;
const HEADERS = { 'content-type': 'application/json' };

async function launchServer(directory: string, modelUrl: string) {
  const [cwd, port] = [createTempDirectory('mastra'), await findFreePort()];
  const apiUrl = `http://127.0.0.1:${port}/api`;
  symlinkSync(join(directory, 'node_modules'), join(cwd, 'node_modules'));
  copyFileSync(new URL('mastra-server.js', import.meta.url), join(cwd, 'server.mjs'));
  const env = {
    HOME: cwd,
    NODE_ENV: 'production',
    MASTRA_TELEMETRY_DISABLED: '1',
    MASTRA_AUTO_REFRESH_PROVIDERS: 'false',
    AGENT_ID,
    DATABASE_URL: await createDurableDatabase(),
    MODEL_URL: modelUrl,
    PORT: String(port),
  };
  const readyUrl = `${apiUrl}/memory/threads?agentId=${AGENT_ID}&resourceId=${RESOURCE_ID}&perPage=1`;
  const server = createPeerProcess([process.execPath, 'server.mjs'], { cwd, env }, readyUrl);
  await server.start();
  return { server, apiUrl };
}

function buildMessage(threadId: string, role: string, text: string, createdAt?: string) {
  const content = { format: 2, parts: [{ type: 'text', text }] };
  return { threadId, resourceId: RESOURCE_ID, role, content, createdAt };
}

/** Uses Mastra's own HTTP routes, which have no authentication by default. */
export async function startMastra(directory: string, modelUrl: string, chat: Chat): Promise<Product> {
  const { server, apiUrl } = await launchServer(directory, modelUrl);
  const postToMemory = async (path: string, body: object): Promise<Data> =>
    JSON.parse(
      await requestText(
        `${apiUrl}/memory/${path}?agentId=${AGENT_ID}`,
        'POST',
        HEADERS,
        JSON.stringify(body),
      ),
    );
  const createThread = async (): Promise<string> =>
    (await postToMemory('threads', { resourceId: RESOURCE_ID, title: 'Bench' })).id;
  const saveMessages = (messages: object[]) => postToMemory('save-messages', { messages });

  function createStream(thread: string): Stream {
    return async (content, onText) => {
      const body = { messages: [{ role: 'user', content }], memory: { thread, resource: RESOURCE_ID } };
      const { ended } = await requestEvents(
        ({ type, payload }) => type === 'text-delta' && onText(payload.text),
        `${apiUrl}/agents/${AGENT_ID}/stream`,
        'POST',
        HEADERS,
        JSON.stringify(body),
      );
      await ended;
    };
  }
  const toStreams = (threadIds: string[]): Streams => ({ streams: threadIds.map(createStream), close() {} });

  const threadId = await createThread();
  return {
    name: 'mastra',
    ...server,
    importChat() {
      const messages = chat.messages.map(({ is_user, mes, send_date }) =>
        buildMessage(threadId, is_user ? 'user' : 'assistant', mes, send_date),
      );
      return measureMs(async () => {
        for (let start = 0; start < messages.length; start += IMPORT_BATCH_SIZE)
          await saveMessages(messages.slice(start, start + IMPORT_BATCH_SIZE));
      });
    },
    async readPage(pageIndex = '0') {
      const query = `agentId=${AGENT_ID}&perPage=${PAGE_SIZE}&page=${pageIndex}`;
      const { messages } = JSON.parse(
        await requestText(`${apiUrl}/memory/threads/${threadId}/messages?${query}`, 'GET', {}),
      );
      return {
        texts: messages.map(({ content }: Data) => content.parts[0].text),
        olderCursor: String(Number(pageIndex) + 1),
      };
    },
    storeMessage: (text) => saveMessages([buildMessage(threadId, 'user', text)]),
    async openStreams(count) {
      const threadIds: string[] = [];
      while (threadIds.length < count) threadIds.push(await createThread());
      return toStreams(threadIds);
    },
    continueChat: () => Promise.resolve(toStreams([threadId])),
  };
}
