import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Data } from '../../support/api.ts';
import { createTempDirectory } from '../../support/databases.ts';
import { findFreePort } from '../../support/postgres-cluster.ts';
import { requestText } from '../client.ts';
import { measureMs } from '../measure.ts';
import { getTextPrefix, measureTimeToPaint, openPage } from '../pages.ts';
import { createCompletionStream } from '../token-load.ts';
import { getPageTexts, type Chat } from './chat.ts';
import { createPeerProcess } from './peer-process.ts';
import type { Product } from './products.ts';

const NO_DOWNLOADS = {
  SILLYTAVERN_ENABLEDOWNLOADABLETOKENIZERS: 'false',
  SILLYTAVERN_ENABLESERVERPLUGINSAUTOUPDATE: 'false',
  SILLYTAVERN_EXTENSIONS_AUTOUPDATE: 'false',
  SILLYTAVERN_EXTENSIONS_MODELS_AUTODOWNLOAD: 'false',
  SILLYTAVERN_WHITELISTDOCKERHOSTS: 'false',
};
const [CHARACTER, avatar_url] = ['Bench', 'Bench.png'];
const APP = 'SillyTavern.getContext()';

async function launchServer(directory: string) {
  const [home, port] = [createTempDirectory('sillytavern'), await findFreePort()];
  const url = `http://127.0.0.1:${port}`;
  const flags = {
    configPath: join(home, 'config.yaml'),
    dataRoot: join(home, 'data'),
    port,
    listen: false,
    browserLaunchEnabled: false,
  };
  const server = createPeerProcess(
    [
      process.execPath,
      join(directory, 'node_modules/sillytavern/server.js'),
      ...Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, String(value)]),
    ],
    { cwd: home, env: { PATH: process.env.PATH, HOME: home, NODE_ENV: 'production', ...NO_DOWNLOADS } },
    `${url}/csrf-token`,
  );
  await server.start();
  const csrfResponse = await fetch(`${url}/csrf-token`);
  const cookie = csrfResponse.headers
    .getSetCookie()
    .map((line) => line.split(';')[0])
    .join('; ');
  return { server, url, credential: { cookie, 'x-csrf-token': ((await csrfResponse.json()) as Data).token } };
}

/** Sends the same requests as SillyTavern's web client, with a session cookie and a CSRF token. */
export async function startSillyTavern(directory: string, modelUrl: string, chat: Chat): Promise<Product> {
  const { server, url, credential } = await launchServer(directory);
  const headers = { ...credential, 'content-type': 'application/json' };
  const post = (path: string, body: object) =>
    requestText(`${url}/api/${path}`, 'POST', headers, JSON.stringify(body));
  const postJson = async (path: string, body: object): Promise<Data> => JSON.parse(await post(path, body));

  // The default backend is a public service, which SillyTavern would contact as soon as its page opens.
  const backend = { chat_completion_source: 'custom', custom_url: modelUrl };
  const settings = JSON.parse((await postJson('settings/get', {})).settings);
  const oai_settings = { ...settings.oai_settings, ...backend, custom_model: 'scripted' };
  await post('settings/save', { ...settings, firstRun: false, main_api: 'openai', oai_settings });
  await post('characters/create', { ch_name: CHARACTER, file_name: CHARACTER, first_mes: 'Hello' });

  let file_name: string;
  // SillyTavern's client keeps the whole chat in memory, and uploads all of it to save any change.
  const lastReply = { ...chat.messages.at(-1) };
  const chatLines = [chat.header, ...chat.messages.slice(0, -1), lastReply];
  const saveChat = () => post('chats/save', { avatar_url, file_name, chat: chatLines });

  return {
    name: 'sillytavern',
    ...server,
    async importChat() {
      const form = new FormData();
      const fields = { file_type: 'jsonl', avatar_url, character_name: CHARACTER, user_name: 'User' };
      for (const [name, value] of Object.entries(fields)) form.append(name, value);
      form.append('avatar', new Blob([readFileSync(chat.path)]), 'chat.jsonl');
      const encodedForm = new Response(form);
      const uploadHeaders = { ...credential, 'content-type': encodedForm.headers.get('content-type')! };
      const body = Buffer.from(await encodedForm.arrayBuffer());
      return measureMs(async () => {
        const { fileNames } = JSON.parse(
          await requestText(`${url}/api/chats/import`, 'POST', uploadHeaders, body),
        );
        file_name = fileNames[0].replace(/\.jsonl$/, '');
      });
    },
    readPage: async (pageIndex = '0') => ({
      texts: getPageTexts(await postJson('chats/get', { avatar_url, file_name }), Number(pageIndex)),
      olderCursor: String(Number(pageIndex) + 1),
    }),
    storeMessage(mes) {
      chatLines.push({ ...chat.messages[0], mes });
      return saveChat();
    },
    selectSwipe(index) {
      Object.assign(lastReply, { swipe_id: index, mes: chat.lastSwipes[index] });
      return saveChat();
    },
    search: async (query) => (await postJson('chats/search', { avatar_url, query })).length,
    async prepareBrowser(browser) {
      const page = await openPage(browser, url);
      await page.goto('/');
      await page.waitForFunction('globalThis.SillyTavern?.getContext');
      await page.evaluate(
        `new Promise((ready) => ${APP}.eventSource.on(${APP}.eventTypes.APP_READY, ready))`,
      );
      await page.evaluate(
        `${APP}.selectCharacterById(${APP}.characters.findIndex(({ name }) => name === '${CHARACTER}'))`,
      );
      const buildOpenScript = (name: string) => `${APP}.openCharacterChat(${JSON.stringify(name)})`;
      const lastMessage = `.mes[mesid="${chat.messages.length - 1}"] .mes_text`;
      return async () => {
        const ms = await measureTimeToPaint(
          page,
          buildOpenScript(file_name),
          lastMessage,
          getTextPrefix(chat.lastSwipes[0]!),
        );
        await page.evaluate(buildOpenScript('short'));
        return ms;
      };
    },
    openStreams(count) {
      const stream = createCompletionStream(
        `${url}/api/backends/chat-completions/generate`,
        credential,
        backend,
      );
      return Promise.resolve({ streams: Array.from({ length: count }, () => stream), close() {} });
    },
  };
}
