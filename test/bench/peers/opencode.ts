import { execFile } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Data } from '../../support/api.ts';
import { createTempDirectory } from '../../support/databases.ts';
import { findFreePort } from '../../support/postgres-cluster.ts';
import { readBody, requestEvents, requestText, sendRequest, writeScratchFile } from '../client.ts';
import { measureMs } from '../measure.ts';
import { PAGE_SIZE, type Chat } from './chat.ts';
import { buildSessionExport, buildTextPart, MODEL, SESSION_ID } from './opencode-session.ts';
import { createPeerProcess } from './peer-process.ts';
import type { Product, Streams } from './products.ts';

const DISABLED_FEATURES = [
  'AUTOUPDATE',
  'CLAUDE_CODE',
  'DEFAULT_PLUGINS',
  'EXTERNAL_SKILLS',
  'LSP_DOWNLOAD',
  'MODELS_FETCH',
];

async function startBlockingProxy() {
  const proxy = createServer((_request, response) => response.writeHead(403).end());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
}

/** Disables downloads and tools, configures only the scripted model, and ignores the developer's settings. */
async function createEnvironment(modelUrl: string, password: string) {
  const { providerID, modelID } = MODEL;
  const model = `${providerID}/${modelID}`;
  const provider = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: modelUrl },
    models: { [modelID]: {} },
  };
  const proxy = await startBlockingProxy();
  return {
    PATH: process.env.PATH,
    HOME: createTempDirectory('opencode-home'),
    ...Object.fromEntries(DISABLED_FEATURES.map((feature) => [`OPENCODE_DISABLE_${feature}`, '1'])),
    OPENCODE_PURE: '1',
    OPENCODE_SERVER_PASSWORD: password,
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      model,
      small_model: model,
      provider: { [providerID]: provider },
      enabled_providers: [providerID],
      permission: 'deny',
      compaction: { auto: false },
      share: 'disabled',
      autoupdate: false,
      formatter: false,
      lsp: false,
      snapshot: false,
    }),
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    NO_PROXY: '127.0.0.1',
    npm_config_registry: proxy,
    npm_config_offline: 'true',
  };
}

export async function startOpencode(directory: string, modelUrl: string, chat: Chat): Promise<Product> {
  const program = join(directory, `node_modules/opencode-linux-${process.arch}/bin/opencode`);
  const [password, port] = [crypto.randomUUID(), await findFreePort()];
  const options = { cwd: createTempDirectory('opencode'), env: await createEnvironment(modelUrl, password) };
  const url = `http://127.0.0.1:${port}`;
  const headers = {
    authorization: `Basic ${btoa(`opencode:${password}`)}`,
    'content-type': 'application/json',
  };
  const serve = [program, 'serve', '--hostname', '127.0.0.1', '--port', String(port)];
  const server = createPeerProcess(serve, options, `${url}/global/health`, headers);
  await server.start();

  const requestJson = async (method: string, path: string, body?: object): Promise<Data> =>
    JSON.parse(await requestText(url + path, method, headers, body && JSON.stringify(body)));
  const sendMessage = (id: string, text: string, fields?: object) =>
    requestJson('POST', `/session/${id}/message`, { parts: [{ type: 'text', text }], ...fields });

  /** opencode has one event stream for all sessions, so events are dispatched by session id. */
  async function openSessionStreams(sessionIds: string[]): Promise<Streams> {
    const events = new EventEmitter().setMaxListeners(0);
    const forwardEvent = ({ type, properties }: Data) =>
      events.emit(`${type} ${properties?.sessionID}`, properties?.delta);
    const { close } = await requestEvents(forwardEvent, `${url}/event`, 'GET', headers);
    return {
      streams: sessionIds.map((id) => async (text, onText) => {
        events.on(`message.part.delta ${id}`, onText);
        await Promise.all([once(events, `session.idle ${id}`), sendMessage(id, text)]);
        events.off(`message.part.delta ${id}`, onText);
      }),
      close,
    };
  }

  return {
    name: 'opencode',
    ...server,
    async importChat() {
      const path = await writeScratchFile([buildSessionExport(chat, options.cwd)]);
      return measureMs(() => promisify(execFile)(program, ['import', path], options));
    },
    async readPage(cursor) {
      const query = new URLSearchParams({ limit: String(PAGE_SIZE), ...(cursor && { before: cursor }) });
      const response = await sendRequest(`${url}/session/${SESSION_ID}/message?${query}`, 'GET', headers);
      return {
        texts: JSON.parse(await readBody(response)).map(({ parts }: Data) => parts[0].text),
        olderCursor: String(response.headers['x-next-cursor']),
      };
    },
    storeMessage: (text) => sendMessage(SESSION_ID, text, { noReply: true }),
    selectSwipe(index) {
      const part = buildTextPart(chat.messages.length - 1, chat.lastSwipes[index]!);
      return requestJson('PATCH', `/session/${SESSION_ID}/message/${part.messageID}/part/${part.id}`, part);
    },
    async openStreams(count) {
      const ids: string[] = [];
      // Setting a title prevents a model request to generate one.
      while (ids.length < count) ids.push((await requestJson('POST', '/session', { title: 'Bench' })).id);
      return openSessionStreams(ids);
    },
    continueChat: () => openSessionStreams([SESSION_ID]),
  };
}
